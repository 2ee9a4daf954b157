"""Which provider, model, address and key to use."""

import re
from collections.abc import Mapping
from dataclasses import field, replace
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from termdeck.config.files import read_toml
from termdeck.config.schema import build
from termdeck.config.sections.ralph import PROVIDERS, Provider, RalphSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.ralph.outcomes import BadUsage

_OPENAIS = re.compile(r"(openai/)?(gpt-\d|o\d(-|$))")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    api: Literal["openai", "anthropic"]
    key_variable: str
    url_variable: str
    base_url: str
    model: str
    least_window: int
    context_window: int = 0
    """As the settings give it; 0 when it is to be looked up."""
    official: bool = True
    """The address is the provider's own."""
    openai_api: str = "chat"
    """`chat` or `responses`; or `either`, which tries the Responses API first."""
    reasoning_effort: str = "medium"
    retired: tuple[str, ...] = ()
    needs_reasoning: bool = False
    """The API refuses a history whose replies lack their `reasoning_content`."""
    key: str = field(default="", repr=False)
    key_withheld: bool = False
    """The address was given without a provider, so it is sent nobody's key."""


@dataclass(frozen=True)
class ModelChoice:
    """What the user asked for, now or when the conversation last ran. "" is no choice."""

    provider: str = ""
    model: str = ""
    base_url: str = ""
    key_for: str = ""
    """The `base_url` that the user named together with the provider, and so may have its key."""
    named_model: str = ""
    """The model, if the user named it. A default name says nothing of what a local server runs."""

    def over(self, earlier: "ModelChoice") -> "ModelChoice":
        if self.provider not in ("", earlier.provider):
            return self
        url = self.base_url or earlier.base_url
        key_for = url if self.provider else earlier.key_for
        named = self.named_model or earlier.named_model
        return ModelChoice(earlier.provider, self.model or earlier.model, url, key_for, named)


def known_endpoints() -> dict[str, Endpoint]:
    tables = read_toml(Path(__file__).with_name("providers.toml"))
    return {name: build(Endpoint, {**tables[name], "provider": name}) for name in PROVIDERS}


def choose_endpoint(
    choice: ModelChoice, settings: RalphSettings, env: Mapping[str, str]
) -> Endpoint:
    known = known_endpoints()
    usual = known[choice.provider or _default_provider(choice, settings, env, known)]
    own = settings.providers.get(usual.provider, Provider())
    own_url = own.base_url or env.get(usual.url_variable, "")
    url = choice.base_url or own_url
    trusted = {one.rstrip("/") for one in (own_url, usual.base_url, choice.key_for)}
    withheld = url.rstrip("/") not in trusted
    key = "" if withheld else env.get(usual.key_variable, "").strip()
    model = choice.model or own.model or usual.model
    if url:
        _check_address(url)
    elif not key:
        raise TermdeckError(
            f"there is no API key: {usual.key_variable} is not set; set it, or give --base-url"
        )
    elif model in usual.retired:
        raise TermdeckError(f"the model {model} is retired; use {usual.model}")
    if not (key.isascii() and key.isprintable()):
        raise TermdeckError(f"{usual.key_variable} holds characters that no key has; set it again")
    url = url or usual.base_url
    official = urlsplit(url).hostname == urlsplit(usual.base_url).hostname
    named = model in (choice.named_model, own.model) or model != usual.model
    api: str
    if usual.provider != "openai" or own.openai_api != "auto":
        api = own.openai_api if usual.provider == "openai" else "chat"
    else:
        api = "responses" if official else "either" if named and _OPENAIS.match(model) else "chat"
    chosen = replace(usual, base_url=url, model=model, official=official, openai_api=api)
    chosen = replace(chosen, context_window=own.context_window, key=key, key_withheld=withheld)
    return replace(chosen, reasoning_effort=own.reasoning_effort)


def _default_provider(
    choice: ModelChoice,
    settings: RalphSettings,
    env: Mapping[str, str],
    known: Mapping[str, Endpoint],
) -> str:
    if named := env.get("RALPH_DEFAULT_PROVIDER", "").strip().lower():
        if named not in known:
            raise BadUsage(f"RALPH_DEFAULT_PROVIDER must be one of {', '.join(known)}")
        return named
    if settings.defaults.provider != "auto":
        return settings.defaults.provider
    if choice.base_url:
        return "openai"
    for name, endpoint in known.items():
        if env.get(endpoint.key_variable) or settings.providers.get(name, Provider()).base_url:
            return name
    for name, endpoint in known.items():
        if env.get(endpoint.url_variable):
            return name
    variables = ", ".join(endpoint.key_variable for endpoint in known.values())
    raise TermdeckError(f"there is no API key; set one of {variables}, or give --base-url")


def _check_address(url: str) -> None:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return
    except ValueError:
        pass
    raise BadUsage(f"`{one_line(url)}` is no address; give one like http://localhost:11434/v1")
