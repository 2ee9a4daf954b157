from collections.abc import Mapping
from typing import ClassVar, Literal

from termdeck.config.schema import canonical, setting, unknown
from termdeck.core.dataclass import dataclass

PROVIDERS = ("deepseek", "anthropic", "openai")
OWN_FILE = ".ralph/config.toml"
"""ralph's own config file, relative to the home folder."""

Words = tuple[str, ...]


def _known_providers(tables: Mapping[str, object]) -> None:
    for name in {*map(canonical, tables)}.difference(PROVIDERS):
        raise unknown("provider", "", name, PROVIDERS)


@dataclass(frozen=True)
class Defaults:
    provider: Literal["auto", "deepseek", "anthropic", "openai"] = setting(
        "auto", "Whose model to use. `auto` takes the first that has a key or a `base_url`."
    )
    max_turns: int = setting(20, "How often the model is asked, for one prompt.", least=1)
    workspace: str = setting(".", "The folder to work in.")
    confirm_overwrites: bool = setting(True, "Whether to ask before a file is overwritten.")


@dataclass(frozen=True)
class Provider:
    model: str = setting("", "The model, in place of the provider's default.")
    context_window: int = setting(0, "The model's window in tokens; 0 looks it up.", least=0)
    base_url: str = setting("", "A compatible or local server. It needs no key.")
    openai_api: Literal["auto", "responses", "chat"] = setting(
        "auto", "Which of OpenAI's two APIs to speak. `auto` goes by the address and the model."
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] = setting(
        "medium", "How hard the model thinks, over the Responses API."
    )


@dataclass(frozen=True)
class WebSearchSettings:
    brave_api_key_env: str = setting("BRAVE_API_KEY", "The variable that holds the Brave key.")
    serp_api_key_env: str = setting("SERP_API_KEY", "The variable that holds the SerpAPI key.")
    brave_url: str = setting("https://api.search.brave.com/res/v1/web/search", "Brave's address.")
    serp_url: str = setting("https://serpapi.com/search", "SerpAPI's address.")


@dataclass(frozen=True)
class Guardrails:
    blocked_commands: Words = setting((), "Commands to block, beside the built-in ones.")
    env_allowlist: Words = setting((), "Variables that commands see, beside the built-in ones.")
    max_tokens_per_session: int = setting(
        200_000, "A conversation's budget. Going on after it is spent grants another.", least=1
    )
    command_seconds: float = setting(300.0, "How long a command may run.", least=0.01, most=86400)


@dataclass(frozen=True)
class Whitelist:
    build: Words = setting(
        (
            *("make", "make all", "make build", "cargo build", "cargo check", "go build"),
            *("go vet", "npm run build", "tsc"),
        ),
        "Build commands that run unasked.",
    )
    test: Words = setting(
        (
            *("pytest", "python -m pytest", "python3 -m pytest", "python -m unittest"),
            *("python3 -m unittest", "make test", "make check", "cargo test", "go test"),
            *("npm test", "npm run test", "pnpm test", "yarn test"),
        ),
        "Test commands that run unasked.",
    )


@dataclass(frozen=True)
class Resuming:
    auto_resume: bool = setting(False, "Whether an interrupted conversation is resumed unasked.")
    clean_after_days: float = setting(30.0, "The age at which `sessions clean` removes.", least=0)


@dataclass(frozen=True)
class Compaction:
    enabled: bool = setting(True, "Whether older turns are summarised when the context fills.")
    threshold_pct: float = setting(80.0, "How full it may get, in percent.", least=1, most=100)
    max_context_tokens: int = setting(0, "A size below the model's window; 0 for none.", least=0)
    keep_recent_turns: int = setting(3, "How many turns stay word for word.", least=0)


@dataclass(frozen=True)
class RalphSettings:
    """The built-in agent. `~/.ralph/config.toml` and a workspace's `.ralph.toml` go over this."""

    TABLE: ClassVar = "ralph"

    defaults: Defaults = setting(Defaults(), "What holds when no option says otherwise.")
    providers: Mapping[str, Provider] = setting(
        {}, "A table for `deepseek`, `anthropic` or `openai`.", check=_known_providers
    )
    search: WebSearchSettings = setting(WebSearchSettings(), "Web search.")
    guardrails: Guardrails = setting(Guardrails(), "What is refused.")
    whitelisted_commands: Whitelist = setting(Whitelist(), "What runs without a question.")
    session: Resuming = setting(Resuming(), "Resuming and removing conversations.")
    compaction: Compaction = setting(Compaction(), "Summarising long conversations.")


SECTION = RalphSettings
