"""What can be indexed, and how far indexing has come. These travel to and from the indexer."""

import json
from collections.abc import Mapping
from dataclasses import asdict

from termdeck.agents.logs.formats import LOG_VARIABLES
from termdeck.core.dataclass import dataclass

OUTPUT_CAP = 16 << 20
TOTAL_CAP = 2 << 30
READY = b"\n"
"""The line with which an indexer says that it waits for more."""

Home = tuple[tuple[str, str], ...]
"""From `log_env`: where agents keep their logs. Empty means our own environment."""


@dataclass(frozen=True)
class AgentLog:
    """A conversation in an agent's own log."""

    log_format: str
    conversation: str
    agent: str = ""
    """The name to list it under, when that is not the format's."""
    env: Home = ()


@dataclass(frozen=True)
class SessionOutput:
    """A plain program's output. Its conversation has the session's id."""

    conversation: str
    name: str
    agent: str
    folder: str
    size_cap: int = OUTPUT_CAP
    """The characters of clean text to keep."""
    total_cap: int = TOTAL_CAP
    """The bytes that the whole database may take once this is in it."""


Source = AgentLog | SessionOutput


@dataclass(frozen=True)
class Scope:
    """What a scan looks at."""

    sources: tuple[Source, ...] = ()
    homes: tuple[Home, ...] = ((),)
    """Where to take every agent's every log from, whether a source names it or not."""

    def __or__(self, other: "Scope") -> "Scope":
        sources = dict.fromkeys((*self.sources, *other.sources))
        return Scope(tuple(sources), tuple(dict.fromkeys((*self.homes, *other.homes))))

    def dumps(self) -> str:
        return json.dumps([[dump_source(source) for source in self.sources], self.homes])

    @classmethod
    def loads(cls, line: str) -> "Scope":
        sources, homes = json.loads(line)
        return cls(tuple(map(load_source, sources)), tuple(log_env(dict(one)) for one in homes))


@dataclass(frozen=True)
class IndexProgress:
    done: int = 0
    total: int = 0
    """In bytes of log."""
    changed: tuple[str, ...] = ()
    """The conversations that changed since the previous report."""
    problems: tuple[str, ...] = ()
    """One line for each thing that could not be read or written since then."""

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, line: bytes) -> "IndexProgress":
        fields = json.loads(line)
        return cls(
            fields["done"], fields["total"], tuple(fields["changed"]), tuple(fields["problems"])
        )


def log_env(env: Mapping[str, str]) -> Home:
    """The part of an environment that says where logs are. It holds no secret."""
    return tuple((name, env[name]) for name in LOG_VARIABLES if name in env)


def dump_source(source: Source) -> str:
    return json.dumps(asdict(source))


def load_source(text: str) -> Source:
    fields = json.loads(text)
    if "log_format" not in fields:
        return SessionOutput(**fields)
    env = log_env(dict(fields.pop("env", ())))
    return AgentLog(**fields, env=env)
