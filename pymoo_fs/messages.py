"""Errors and notices that know which parameters they speak of.

A message is a template. `{}` takes the next value, which is never changed, and `{name}` stands for
a parameter, which each interface spells in its own way:

>>> str(ParameterError("{must_include} asks for {}, more than {max_features}", 3, max_features=2))
'must_include asks for 3, more than max_features=2'
"""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter

Spelling = Callable[[str, Mapping[str, object]], str]


def as_keyword(parameter: str, given: Mapping[str, object]) -> str:
    return f"{parameter}={given[parameter]!r}" if parameter in given else parameter


class _Message(Exception):
    """`given` holds the values of those parameters that are to be shown with their value."""

    def __init__(self, template: str, *values: object, **given: object) -> None:
        super().__init__(template, *values)
        self.given = given
        self.spelling: Spelling = as_keyword

    @property
    def parameters(self) -> list[str]:
        """The parameters that the message names, in order."""
        return [field for _, field, _, _ in Formatter().parse(self.args[0]) if field]

    def spelled(self, spelling: Spelling) -> str:
        template, *values = self.args
        names = {name: spelling(name, self.given) for name in self.parameters}
        return template.format(*values, **names)

    def __str__(self) -> str:
        return self.spelled(self.spelling)


class ParameterError(_Message, ValueError):
    """An argument cannot be used."""

    @property
    def parameter(self) -> str:
        """The one at fault."""
        return self.parameters[0]


class Notice(_Message, UserWarning):
    """Something to know before trusting a result. Filter notices by their class."""


class SampleNotice(Notice):
    """Only some of the rows were used."""


class InterruptedNotice(Notice):
    """Ctrl-C ended a search."""


class LoneClassNotice(Notice):
    """A class has a single row."""


class FailedSubsetNotice(Notice):
    """The model could not be fitted on a subset."""


class FailedRunsNotice(Notice):
    """Some runs of a study failed, or had no data."""


class UnseenValueNotice(Notice):
    """New rows hold categories that the model was not fitted on."""


class NewRowsNotice(Notice):
    """Rows to predict for differ from the training rows, or were read with a doubt."""


class WildCellNotice(Notice):
    """A few cells lie so far from the rest of their column that they were pulled in."""


def visible(text: object) -> str:
    """Spell out control characters, which a terminal would obey and a document would choke on."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(text))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_of(names: Sequence[str], most: int) -> str:
    """The first few names, and how many are left."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest
