"""Topics as markdown, and as roff for man."""

import re
from collections.abc import Iterable

from termdeck import __version__
from termdeck.cli.manual.content import Topic


def markdown(title: str, introduction: str, topics: Iterable[Topic]) -> str:
    parts = [f"# {title}", "<!-- Written by `make docs`. -->", introduction]
    for topic in topics:
        parts += [f"## {topic.title}", topic.usage and f"    {topic.usage}", topic.text]
        rows = [(f"`{term}`", meaning) for term, meaning in topic.entries]
        table = ("| {} | {} |".format(*(cell.replace("|", "\\|") for cell in row)) for row in rows)
        parts.append("\n".join(["| Name | Meaning |", "|---|---|", *table]) if rows else "")
    return "\n\n".join(filter(None, parts)) + "\n"


def _roff(text: str) -> str:
    text = text.replace("\\", "\\e").replace("-", "\\-")
    text = re.sub(r"`([^`]+)`", r"\\fB\1\\fR", text)
    text = re.sub(r"[^\x00-\x7f]", lambda match: f"\\[u{ord(match[0]):04X}]", text)
    return f"\\&{text}" if text.startswith((".", "'")) else text


def man(name: str, number: int, summary: str, sections: dict[str, Iterable[Topic]]) -> str:
    lines = [f'.TH {name.upper()} {number} "" "termdeck {__version__}"', ".SH NAME"]
    lines.append(f"{_roff(name)} \\- {summary}")
    for heading, topics in sections.items():
        lines.append(f".SH {heading.upper()}")
        for topic in topics:
            lines.append(f'.SS "{_roff(topic.usage or topic.title)}"' if topic.title else ".PP")
            lines += [_roff(topic.text)] if topic.text else []
            for term, meaning in topic.entries:
                lines += [".TP", f"\\fB{_roff(term)}\\fR", _roff(meaning)]
    return "\n".join(lines) + "\n"
