"""The settings reference: every table of the config file, and of a theme."""

import dataclasses
import json
import typing
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, Literal, NamedTuple

from termdeck.agents.profile import Profile
from termdeck.cli.manual.content import Chapter, Topic, code, link, listed
from termdeck.config.keymap import KeyOptions
from termdeck.config.schema import written_name
from termdeck.config.settings import section_classes
from termdeck.config.themes import Theme

_Field = dataclasses.Field[Any]
_TOP = "Top level"
_THEME = "In a theme: "
_CHAPTERS = {
    "The deck": (_TOP, "keys", "sidebar", "status", "terminal"),
    "Your own commands and hooks": ("commands", "hooks"),
    "Requests": ("policy", "approvals", "inbox", "notifications"),
    "Working agents": ("prompts", "watch", "limits", "sleep"),
    "Projects and plans": ("projects", "plans", "containers"),
    "What is kept": ("restore", "checkpoints", "transcripts", "upkeep"),
    "The server": ("usage", "http"),
    "The built-in agent": ("ralph",),
    "Agent profiles": ("agents",),
    "Themes": (_THEME,),
}
"""The first word of each table in a chapter."""
_OPENING = (
    "termdeck needs no configuration, but you can change how it looks, which keys do what, and "
    "what agents may do without asking. The settings go in `~/.config/termdeck/config.toml`:"
)
_EXAMPLE = """\
theme = "paper"

[keys]
prefix = "ctrl+a"

[notifications]
bell = false

[[policy.rules]]
decision = "allow"
command = "make test\""""
_APPLYING = (
    "`termdeck server reload` applies your edits. If the file has a mistake, termdeck names it and "
    "keeps the old settings. `termdeck config set notifications.bell false` edits the file and "
    "applies the change in one step, and `termdeck config show` lists the values in force. "
    "[Customizing](customizing.md) is the guide."
)
_ABOUT_PROFILE = (
    "A profile tells termdeck how to start an agent and how to read its screen. Use a built-in "
    "agent's name to change its profile, or a new name to [add an agent](adding-an-agent.md). "
    'Most agents need only a few of these keys. A key that "matches" takes a regular expression.'
)


class SettingsTable(NamedTuple):
    title: str
    word: str
    """What decides its chapter."""
    section: type
    about: str

    @property
    def fields(self) -> list[_Field]:
        found = dataclasses.fields(self.section)
        return [one for one in found if not (self.section is Profile and one.name == "name")]


def tables() -> Iterator[SettingsTable]:
    for name, section in sorted(section_classes().items()):
        yield from _tables(name, section)
    yield from _tables("keys", KeyOptions)
    yield from _tables("agents.NAME", Profile, about=_ABOUT_PROFILE)
    for table in _tables("", Theme, about="A theme is a file in `~/.config/termdeck/themes/`."):
        yield table._replace(title=_THEME + table.title, word=_THEME)


def opening() -> Chapter:
    return Chapter(
        "", [Topic(text=_OPENING, example=_EXAMPLE, language="toml"), Topic(text=_APPLYING)]
    )


def index() -> Chapter:
    rows = []
    for title, found in _by_chapter().items():
        names = (next(same).title for _, same in groupby(found, lambda one: one.word))
        links = (link(code(name) if "[" in name else name, name) for name in names)
        rows.append((title, ", ".join(links)))
    return Chapter("", [Topic(columns=("Subject", "Tables"), rows=rows)])


def chapters() -> Iterator[Chapter]:
    described: dict[type, str] = {}
    for title, found in _by_chapter().items():
        yield Chapter(title, [_topic(one, described) for one in found])


def _by_chapter() -> dict[str, list[SettingsTable]]:
    """A table that no chapter names comes last."""
    by_word: dict[str, list[SettingsTable]] = {}
    for table in tables():
        by_word.setdefault(table.word, []).append(table)
    found = {
        title: [table for word in words for table in by_word.pop(word)]
        for title, words in _CHAPTERS.items()
    }
    more = [table for left in by_word.values() for table in left]
    return found | ({"More": more} if more else {})


def _tables(
    name: str, section: type, brackets: str = "[{}]", about: str = ""
) -> Iterator[SettingsTable]:
    own = (section.__doc__ or "").split("\n\n")[0]
    # A dataclass without a docstring has its name for one.
    own = "" if own == section.__name__ else " ".join(own.split())
    title = brackets.format(name) if name else _TOP
    table = SettingsTable(title, name.split(".")[0] or _TOP, section, own or about)
    yield table
    for field in table.fields:
        # A table that may hold tables of its own kind describes them already.
        if (nested := _nested(field)) and not issubclass(section, nested):
            origin = typing.get_origin(field.type)
            key = f"{name}.{written_name(field)}".lstrip(".")
            key += ".NAME" if origin is Mapping else ""
            inner = "[[{}]]" if origin is tuple else "[{}]"
            yield from _tables(key, nested, inner, field.metadata["help"])


def _nested(field: _Field) -> type | None:
    kinds = (field.type, *typing.get_args(field.type))
    return next(
        (one for one in kinds if isinstance(one, type) and dataclasses.is_dataclass(one)), None
    )


def _topic(table: SettingsTable, described: dict[type, str]) -> Topic:
    """`described` has the title of the first table of each kind so far, and gains this one."""
    about, fields = table.about, table.fields
    if base := next((one for one in table.section.__mro__ if one in described), None):
        about += f" It takes the keys of {link(code(described[base]), described[base])}."
        fields = [one for one in fields if one not in dataclasses.fields(base)]
    described.setdefault(table.section, table.title)
    rows = [(code(written_name(one)), _meaning(one), _default(one)) for one in fields]
    return Topic(table.title, about, ("Setting", "Meaning", "Default"), rows)


def _meaning(field: _Field) -> str:
    kinds = (field.type, *typing.get_args(field.type))
    literal = next((one for one in kinds if typing.get_origin(one) is Literal), None)
    meaning = str(field.metadata["help"])
    if literal is None:
        return meaning
    takes = "It is" if literal is field.type else "Each is"
    return f"{meaning} {takes} {listed(typing.get_args(literal), 'or')}."


def _default(field: _Field) -> str:
    if field.default_factory is dataclasses.MISSING:
        return "Required"
    value = field.default_factory()
    if value in (None, "", (), {}) or _nested(field):
        return ""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return code(json.dumps(value, ensure_ascii=False, default=lambda rule: rule.pattern))
