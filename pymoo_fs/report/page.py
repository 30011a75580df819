"""Self-contained HTML pages."""

import base64
import io
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

from pymoo_fs import __version__


def render(template: str, **context: Any) -> str:
    """Fill a template of `pymoo_fs`, named by its path there, with every value escaped.

    A page starts with `{% extends "report/templates/base.html" %}` and fills the blocks `title`
    and `body`. `{{ figure | image("what it shows") }}` embeds a Matplotlib figure.
    """
    environment = Environment(
        loader=PackageLoader("pymoo_fs", ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["image"] = image
    return environment.get_template(template).render(version=__version__, **context)


def figure_bytes(figure: Figure, kind: str = "png") -> bytes:
    """The content of a "png" or "pdf" file of the figure. It holds no date."""
    buffer = io.BytesIO()
    metadata = {"CreationDate": None} if kind == "pdf" else None
    with rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3
        figure.savefig(buffer, format=kind, dpi=130, metadata=metadata)
    return buffer.getvalue()


def image(figure: Figure, description: str) -> Markup:
    """An `img` element that holds the figure itself."""
    data = base64.b64encode(figure_bytes(figure)).decode()
    return Markup('<img src="data:image/png;base64,{}" alt="{}">').format(data, description)
