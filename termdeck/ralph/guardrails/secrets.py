"""Keep secrets out of files, searches, commands' environments, and what the model is told."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from termdeck.config.sections.ralph import RalphSettings
from termdeck.ralph.providers.endpoint import known_endpoints

ALLOWED_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*_HOME"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "CARGO_HOME", "RUSTUP_HOME", "GOPATH"),
    *("GOROOT", "JAVA_HOME", "NVM_DIR", "TERMDECK_*_FILE"),
)

_SHORTEST = 8
_SECRET_NAME = (
    r"(?:api[_-]?key|secret(?:[_-]?(?:access[_-]?)?key)?|token|passw(?:or)?d|private[_-]?key)"
)
_SHAPES = (
    (
        "a private key",
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?!-----END)[\s\S]){0,200}",
    ),
    ("an AWS key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    ("a Slack token", r"\bxox[abeprs]-\d[\w-]{16,}"),
    ("a Google key", r"\bAIza[\w-]{35}"),
    ("an API key", r"(?<![\w-])(?:sk-|[sr]k_live_|glpat-)(?=[\w-]{0,99}\d)[\w-]{20,}"),
)
_ASSIGNED = re.compile(
    rf"(?i){_SECRET_NAME}[\"']?\s{{0,9}}[:=]\s{{0,9}}[\"']?([\w+/=-]{{16,}})(?![\w.(])"
)
_STAND_IN = re.compile(r"(?i)example|placeholder|your|dummy|fake|changeme|xxxx")


@dataclass(frozen=True)
class Secrets:
    key_names: frozenset[str]
    keys: frozenset[str]
    """The providers' and the search services' keys."""
    others: frozenset[str]
    """The values of other variables that are named like a secret."""

    @classmethod
    def of(cls, env: Mapping[str, str], settings: RalphSettings) -> "Secrets":
        names = {endpoint.key_variable for endpoint in known_endpoints().values()}
        names |= {settings.search.brave_api_key_env, settings.search.serp_api_key_env}
        names |= {"BRAVE_API_KEY", "SERP_API_KEY"}
        keys = {key for name in names if len(key := env.get(name, "").strip()) >= _SHORTEST}
        return cls(frozenset(names), frozenset(keys), frozenset(secret_values(env)) - keys)

    def added(self, before: str, after: str) -> str:
        """The kind of secret that `after` holds more of, or ""."""
        new = Counter(self._found(after)) - Counter(self._found(before))
        return next((kind for kind, _ in new), "")

    def redacted(self, text: str) -> str:
        for key in self.keys:
            text = text.replace(key, "[key removed]")
        return text

    def environment(self, env: Mapping[str, str], allowed: Iterable[str]) -> dict[str, str]:
        """What a command sees. No list lets an API key through, under any name."""
        patterns = (*ALLOWED_VARIABLES, *allowed)
        return {
            name: value
            for name, value in env.items()
            if any(fnmatchcase(name, pattern) for pattern in patterns)
            and name not in self.key_names
            and self.redacted(value) == value
        }

    def _found(self, text: str) -> Iterator[tuple[str, str]]:
        for value in self.keys | self.others:
            yield from [("a secret from your environment", value)] * text.count(value)
        for kind, shape in _SHAPES:
            found = re.findall(shape, text)
            yield from ((kind, one) for one in found if "-----" in one or not _STAND_IN.search(one))
        for value in _ASSIGNED.findall(text):
            if _looks_generated(value) and not _STAND_IN.search(value):
                yield "a password or token", value


def secret_values(variables: Mapping[str, str]) -> set[str]:
    """A plain word such as `password` is left out: it is in too much innocent text."""
    return {
        value
        for name, value in variables.items()
        if re.search(rf"(?i)({_SECRET_NAME}|_key)$", name)
        and len(value) >= _SHORTEST
        and not re.fullmatch(r"[a-z_]+|[/~].*", value)
    }


def _looks_generated(value: str) -> bool:
    """A name keeps to letters for a while; a generated key keeps changing to digits and back."""
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 4
