"""Chapters as markdown, and as roff for man."""

import re
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from termdeck import __version__
from termdeck.cli.manual.content import Chapter, Topic

_CODE = re.compile(r"`` (.+?) ``|`([^`]+)`")
_LINK = re.compile(r"\[((?:`[^`]+`|[^\[\]`])+)\]\([^ )]*(?:#|\.md)[^ )]*\)")


def markdown(title: str, chapters: Iterable[Chapter]) -> str:
    parts = [f"# {title}", "<!-- Written by `make docs`. -->"]
    for chapter in chapters:
        parts.append(chapter.title and f"## {chapter.title}")
        for topic in chapter.topics:
            parts += [
                topic.title and f"### {topic.title}",
                topic.usage and f"`{topic.usage}`",
                topic.text,
                _example(topic),
                _table(topic.columns, topic.rows),
            ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _example(topic: Topic) -> str:
    if topic.language:
        return f"```{topic.language}\n{topic.example}\n```"
    return indent(topic.example, "    ")


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"

    if not columns:
        return "\n".join(f"- {term}: {meaning}" for term, meaning in rows)
    return "\n".join([line(columns), "|---" * len(columns) + "|", *map(line, rows)]) if rows else ""


def man(name: str, number: int, summary: str, chapters: Iterable[Chapter]) -> str:
    lines = [f'.TH {name.upper()} {number} "" "termdeck {__version__}"', ".SH NAME"]
    lines.append(f"{_roff(name)} \\- {summary}")
    for chapter in chapters:
        lines.append(f".SH {_roff((chapter.title or 'Description').upper())}")
        for topic in chapter.topics:
            lines += _man_topic(topic)
    return "\n".join(lines) + "\n"


def _man_topic(topic: Topic) -> Iterator[str]:
    if topic.title:
        yield f'.SS "{_roff(topic.usage or topic.title)}"'
    for paragraph in filter(None, topic.text.split("\n\n")):
        yield from (".PP", _roff(paragraph))
    if topic.example:
        yield from (".PP", ".RS 4", ".nf", *map(_literal, topic.example.splitlines()), ".fi", ".RE")
    for term, *cells in topic.rows:
        yield from (".TP", _roff(term))
        # A man page has no table, so a cell that is no sentence is named after its column.
        named = zip(topic.columns[1:] or ["Meaning"], cells, strict=True)
        said = (
            cell if name in ("Meaning", "Does") else f"{name}: {cell}"
            for name, cell in named
            if cell
        )
        yield "\n.br\n".join(map(_roff, said))


def _roff(text: str) -> str:
    text = _literal(_LINK.sub(r"\1", text))
    return _CODE.sub(lambda match: f"\\fB{match[1] or match[2]}\\fR", text)


def _literal(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")
    text = re.sub(r"[^\x00-\x7f]", lambda match: f"\\[u{ord(match[0]):04X}]", text)
    return f"\\&{text}" if text.startswith(".") else text
