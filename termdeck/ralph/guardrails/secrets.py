"""Keep secrets out of files, searches, commands' environments, and what the model is told."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from termdeck.config.sections.ralph import RalphSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import SHORTEST_SECRET, secret_values, secrets_in
from termdeck.ralph.guardrails.passwords import passwords_in
from termdeck.ralph.providers.endpoint import known_endpoints

ALLOWED_VARIABLES = (
    *("PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LC_*", "TZ", "TMPDIR", "XDG_*_HOME"),
    *("VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH", "CARGO_HOME", "RUSTUP_HOME", "GOPATH"),
    *("GOROOT", "JAVA_HOME", "NVM_DIR", "TERMDECK_*_FILE"),
)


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
        keys = {key for name in names if len(key := env.get(name, "").strip()) >= SHORTEST_SECRET}
        return cls(frozenset(names), frozenset(keys), frozenset(secret_values(env)) - keys)

    def added(self, before: str, after: str) -> str:
        """The kind of secret that `after` holds more of, or ""."""
        new = Counter(self._found(after)) - Counter(self._found(before))
        return next((kind for kind, _ in new), "")

    def added_to_file(self, before: str, after: str, path: str) -> str:
        """Like `added`, but a password counts too. A command may use one, as to try a login."""
        new = Counter(passwords_in(after, path)) - Counter(passwords_in(before, path))
        return self.added(before, after) or ("a hard-coded password" if new else "")

    def redacted(self, text: str) -> str:
        for key in self.keys:
            text = text.replace(key, "[key removed]")
        return text

    def environment(self, env: Mapping[str, str], allowed: Iterable[str]) -> dict[str, str]:
        """The variables that a command sees. An API key is left out even if a list allows it."""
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
        yield from secrets_in(text)
