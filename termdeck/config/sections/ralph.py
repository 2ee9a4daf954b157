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
    max_turns: int = setting(20, "How many times the model may be called for one prompt.", least=1)
    workspace: str = setting(".", "The folder to work in.")
    confirm_overwrites: bool = setting(True, "Whether to ask before a file is overwritten.")


@dataclass(frozen=True)
class Provider:
    model: str = setting("", "The model, in place of the provider's default.")
    context_window: int = setting(
        0, "The model's context window, in tokens. With 0, ralph looks it up.", least=0
    )
    base_url: str = setting(
        "", "The address of a compatible or local server, which then needs no key."
    )
    openai_api: Literal["auto", "responses", "chat"] = setting(
        "auto", "Which of OpenAI's two APIs to use. `auto` decides by the address and the model."
    )
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] = setting(
        "medium", "How hard the model thinks. Only the Responses API takes this."
    )


@dataclass(frozen=True)
class WebSearchSettings:
    brave_api_key_env: str = setting("BRAVE_API_KEY", "The variable that holds the Brave key.")
    serp_api_key_env: str = setting("SERP_API_KEY", "The variable that holds the SerpAPI key.")
    brave_url: str = setting("https://api.search.brave.com/res/v1/web/search", "Brave's address.")
    serp_url: str = setting("https://serpapi.com/search", "SerpAPI's address.")


@dataclass(frozen=True)
class Guardrails:
    blocked_commands: Words = setting((), "Commands to block, in addition to the built-in list.")
    env_allowlist: Words = setting(
        (), "Environment variables that commands get, in addition to the built-in list."
    )
    max_tokens_per_session: int = setting(
        200_000,
        "The tokens that one conversation may use. If you choose to continue after "
        "that, it gets as many again.",
        least=1,
    )
    command_seconds: float = setting(300.0, "How long a command may run.", least=0.01, most=86400)


@dataclass(frozen=True)
class Whitelist:
    build: Words = setting(
        (
            *("make", "make all", "make build", "cargo build", "cargo check", "go build"),
            *("go vet", "npm run build", "tsc"),
        ),
        "Build commands that run without asking.",
    )
    test: Words = setting(
        (
            *("pytest", "python -m pytest", "python3 -m pytest", "python -m unittest"),
            *("python3 -m unittest", "make test", "make check", "cargo test", "go test"),
            *("npm test", "npm run test", "pnpm test", "yarn test"),
        ),
        "Test commands that run without asking.",
    )


@dataclass(frozen=True)
class Resuming:
    auto_resume: bool = setting(False, "Resume an interrupted conversation without asking.")
    clean_after_days: float = setting(
        30.0, "The age from which `termdeck ralph sessions clean` removes a conversation.", least=0
    )


@dataclass(frozen=True)
class Compaction:
    enabled: bool = setting(True, "Whether older turns are summarised when the context fills.")
    threshold_pct: float = setting(
        80.0, "How full the context may get before that happens, in percent.", least=1, most=100
    )
    max_context_tokens: int = setting(
        0,
        "Treat the context as this size, if it is below the model's window. 0 uses the "
        "whole window.",
        least=0,
    )
    keep_recent_turns: int = setting(
        3, "How many of the latest turns are kept word for word.", least=0
    )


@dataclass(frozen=True)
class RalphSettings:
    """Settings for ralph, the built-in agent. `~/.ralph/config.toml` and a workspace's
    `.ralph.toml` override them."""

    TABLE: ClassVar = "ralph"

    defaults: Defaults = setting(Defaults(), "The defaults for ralph's options.")
    providers: Mapping[str, Provider] = setting(
        {},
        "Settings for one provider. NAME is `deepseek`, `anthropic` or `openai`.",
        check=_known_providers,
    )
    search: WebSearchSettings = setting(WebSearchSettings(), "How ralph searches the web.")
    guardrails: Guardrails = setting(Guardrails(), "What ralph may not do.")
    whitelisted_commands: Whitelist = setting(
        Whitelist(), "The commands that ralph runs without asking."
    )
    session: Resuming = setting(Resuming(), "When conversations are resumed and removed.")
    compaction: Compaction = setting(Compaction(), "When a long conversation is summarised.")


SECTION = RalphSettings
