"""What a function does, reads and writes, from the code that is in memory.

Source files would not do: a notebook has none, and a file may change after it was imported.
"""

import dis
import operator
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType
from typing import Any, NamedTuple

from pymoo_fs.storage.fingerprint import fingerprint

_WRITES = ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR", "STORE_SUBSCR")
_ADDS = ("add", "append", "extend", "setdefault")


class Reading(NamedTuple):
    """A function's code, with that of the functions inside it.

    Attributes:
        hashes: Those of the instructions, which leave out docstrings and line numbers.
        variables, attributes: The global names that it reads, and all that it may ask a module for.
        imports: The name, list and level of each import statement, as `__import__` takes them.
        written: The names outside of it and of `self` that it assigns or adds to.
    """

    hashes: list[str]
    variables: list[str]
    attributes: list[str]
    imports: list[tuple[Any, ...]]
    written: list[str]


@lru_cache(4096)
def read(code: CodeType) -> Reading:
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    values = [code.co_consts[s.arg or 0] if s.opcode in dis.hasconst else s.argval for s in steps]
    plain = [None if isinstance(value, CodeType) else value for value in values]
    found: list[list[Any]] = [
        [fingerprint([[s.opname for s in steps], plain, code.co_varnames, code.co_exceptiontable])],
        [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")],
        [*code.co_names, *(value for value in values if isinstance(value, str))],
        [
            (step.argval, values[i - 1], values[i - 2])
            for i, step in enumerate(steps)
            if step.opname == "IMPORT_NAME"
        ],
        list(_written(steps, code)),
    ]
    for inner in (read(value) for value in values if isinstance(value, CodeType)):
        found = list(map(operator.add, found, inner))
    return Reading(*found)


def _written(steps: list[dis.Instruction], code: CodeType) -> Iterator[str]:
    # The instructions of an expression such as `Model.fits += 1` all start at one place.
    chains = defaultdict(list)
    for step in steps:
        if step.positions and (step.opname in _WRITES or isinstance(step.argval, str)):
            chains[step.positions.lineno, step.positions.col_offset].append(step)
    for chain in chains.values():
        root = chain[0]
        is_outside = "GLOBAL" in root.opname or root.argval in {"cls", *code.co_freevars} - {"self"}
        if is_outside and any(step.opname in _WRITES or step.argval in _ADDS for step in chain):
            yield from (step.argval for step in chain if step.argval)
