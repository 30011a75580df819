"""The sets that OpenML lacks, from pinned addresses: checked, cached and read as published."""

import os
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pandas as pd

CACHE_VARIABLE = "PYMOO_FS_CACHE"
MIRROR_VARIABLE = "PYMOO_FS_MIRROR"
OFFLINE_VARIABLE = "PYMOO_FS_OFFLINE"


@cache
def pinned() -> dict[str, dict[str, Any]]:
    """By data set, its files and how to read them."""
    return tomllib.loads(files(__package__).joinpath("downloads.toml").read_text("utf-8"))


def refuse_if_offline() -> None:
    if os.environ.get(OFFLINE_VARIABLE):
        raise ConnectionError(f"{OFFLINE_VARIABLE} is set")


def download(name: str) -> pd.DataFrame:
    """The set, with the label in "class" and perhaps a "subject"."""
    entry = pinned()[name]
    header, separator = 0 if entry.get("named") else None, entry.get("separator", ",")
    options = {"sep": separator, "header": header, "skiprows": entry.get("skip_rows")}
    parts = [pd.read_csv(_fetch(name, **file), **options) for file in entry["files"]]
    frame = pd.concat(parts, ignore_index=True)[: entry.get("rows")]
    if header is None:
        numbered = [f"f{j}" for j in range(1, frame.shape[1])]
        frame.columns = [*entry.get("features", numbered), "class"]
    frame = frame.rename(columns=entry.get("rename", {})).drop(columns=entry.get("drop", []))
    labels = frame.pop("class")
    if "missing" in entry:
        frame = frame.mask(frame == entry["missing"])
    if labels.dtype.kind not in "iuf":
        labels = pd.factorize(labels.str.strip(), sort=True)[0]
    return frame.copy().assign(**{"class": labels.astype(int)})


def by_hand(name: str) -> str:
    """How to fill the cache without this module."""
    urls = " and ".join(file["url"] for file in pinned()[name]["files"])
    return f"Save {urls} in {_cache(name)}"


def _cache(name: str) -> Path:
    import pooch

    return Path(os.environ.get(CACHE_VARIABLE) or pooch.os_cache("pymoo_fs")).expanduser() / name


def _fetch(name: str, url: str, sha256: str) -> str:
    import pooch

    file = url.rpartition("/")[2]
    if mirror := os.environ.get(MIRROR_VARIABLE):
        url = f"{mirror.rstrip('/')}/{file}"

    def get(*arguments: Any) -> None:
        refuse_if_offline()
        pooch.HTTPDownloader()(*arguments)

    return pooch.retrieve(url, sha256, unquote(file), _cache(name), downloader=get)
