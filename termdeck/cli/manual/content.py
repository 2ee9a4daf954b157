"""What a reference is made of, in no particular format. Text may have markdown's code and links."""

from collections.abc import Iterable, Sequence

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class Topic:
    title: str = ""
    text: str = ""
    columns: Sequence[str] = ()
    """With none, each row is a term and its meaning."""
    rows: Sequence[Sequence[str]] = ()
    usage: str = ""
    example: str = ""
    language: str = ""
    """That of the example, unless it is a command line."""


@dataclass(frozen=True)
class Chapter:
    title: str
    topics: Sequence[Topic]


def code(text: str) -> str:
    return f"`` {text} ``" if "`" in text else f"`{text}`"


def listed(names: Iterable[str], last: str = "and") -> str:
    """Such as "`a`, `b` and `c`"."""
    *others, final = map(code, names)
    return f"{', '.join(others)} {last} {final}" if others else final


def link(text: str, title: str) -> str:
    """A link to the heading `title` of the same page."""
    kept = "".join(one for one in title.lower() if one.isalnum() or one in " -_")
    return f"[{text}](#{kept.replace(' ', '-')})"
