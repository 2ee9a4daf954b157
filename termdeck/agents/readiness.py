"""Whether an agent that is installed has what it needs to work. It blocks."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from termdeck.agents.find_program import installed
from termdeck.agents.profile import Profile
from termdeck.config.dotted import leaves
from termdeck.config.files import read_toml
from termdeck.config.schema import canonical
from termdeck.config.sections.ralph import OWN_FILE, PROVIDERS, RalphSettings
from termdeck.config.settings import load_settings
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths


def missing_requirement(profile: Profile, env: Mapping[str, str]) -> str:
    """What the user must set up before it can work, or ""."""
    if not profile.needs_provider or _has_provider(profile, env):
        return ""
    return "needs " + " or ".join(f"{name.upper()}_API_KEY" for name in PROVIDERS)


def check_mode_holds(profile: Profile, mode: str | None, env: Mapping[str, str]) -> None:
    """Raises UsageError if the agent's own settings would widen a new conversation's mode."""
    chosen = profile.permissions.get(mode or "")
    if not (chosen and chosen.widened_by and profile.log_format):
        return
    from termdeck.agents.logs.formats import log_format

    home = log_format(profile.log_format).account(env)
    for file, pattern in chosen.widened_by.items():
        with suppress(OSError):
            if home and (found := pattern.search((home / file).read_text(errors="replace"))):
                raise UsageError(
                    f"{profile.name} cannot be held to `{mode}` while {home / file} has "
                    f"{' '.join(found[0].split())}; take that out, or choose the mode `default`"
                )


def _has_provider(profile: Profile, env: Mapping[str, str]) -> bool:
    """Whether a key or an address is set for one of the providers in termdeck's settings."""
    names = (f"{name.upper()}_{what}" for name in PROVIDERS for what in ("API_KEY", "BASE_URL"))
    if any(map(env.get, names)) or any(one.startswith("--base-url") for one in profile.arguments):
        return True
    with suppress(TermdeckError):
        providers = load_settings(Paths(), env)[RalphSettings].providers
        if any(provider.base_url for provider in providers.values()):
            return True
        own = Path(env.get("HOME") or Path.home(), OWN_FILE)
        found = leaves(read_toml(own) if own.is_file() else {})
        return any(canonical(key[-1]) == "base_url" and value for key, value in found)
    return False


def agent_problems(profiles: Iterable[Profile], env: Mapping[str, str]) -> dict[str, str]:
    """By agent, what keeps it from working. One that is ready is left out. It blocks."""

    def lack(profile: Profile) -> str:
        if profile.program and not installed(profile, env):
            return "is not on your PATH" + (f": {profile.install}" if profile.install else "")
        return missing_requirement(profile, env)

    return {one.name: f"{one.title or one.name} {why}" for one in profiles if (why := lack(one))}
