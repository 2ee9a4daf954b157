"""The command line that makes an agent a worker."""

from collections.abc import Mapping

from termdeck.agents.headless.base import Dialect, Grant, WorkerRights
from termdeck.agents.headless.dialects import dialect_named
from termdeck.agents.launch import Invocation, Launch, invocation
from termdeck.agents.profile import Profile
from termdeck.agents.readiness import check_mode_holds
from termdeck.core.errors import UsageError


def dialect_of(profile: Profile) -> Dialect | None:
    return dialect_named(profile.dialect) if profile.headless else None


def worker_invocation(
    profile: Profile, model: str, access: WorkerRights, env: Mapping[str, str] | None = None
) -> Invocation:
    """Raises UsageError for a choice that this agent does not have."""
    dialect = dialect_of(profile)
    grant = dialect.grant(access, env or {}) if dialect else Grant()
    if not access.headless:
        mode = access.mode if access.mode in profile.permissions else None
        if env:
            check_mode_holds(profile, mode, env)
        planned = invocation(profile, Launch(grant.arguments, model or None, mode), "sh")
        return Invocation(planned.command, {**planned.env, **grant.env}, planned.conversation)
    if model and not profile.model:
        raise UsageError(f"{profile.name} cannot take a model; choose another agent with --agent")
    if dialect is None and (own := profile.permissions.get(access.mode)):
        grant = Grant(own.arguments, own.env)
    chosen = [word.replace("{model}", model) for word in profile.model] if model else []
    words = [*profile.arguments, *profile.headless, *chosen, *grant.arguments]
    return Invocation([*profile.command, *words], grant.env, grant.conversation)
