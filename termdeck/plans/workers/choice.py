"""Choose the agent that works when the user names none. It blocks."""

import os
import sys
from collections.abc import Mapping
from contextlib import suppress

from termdeck.agents.catalogue import Profiles, profile_named
from termdeck.agents.find_program import locate
from termdeck.agents.headless.command import dialect_of
from termdeck.agents.profile import Profile
from termdeck.agents.readiness import missing_requirement
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.run import RunOptions


def installed_agent(profiles: Profiles, name: str, cwd: str, env: Mapping[str, str]) -> Profile:
    """The agent `name`; with no name, the first that is ready and can work headless."""
    if name:
        profile = profile_named(profiles, name)
        if not profile.program:
            raise UsageError(f"`{name}` is no coding agent; --agent-command runs any program")
        locate(profile.command[0], profile, cwd, env, os.path.dirname(sys.executable))
        return profile
    for profile in filter(dialect_of, profiles.values()):
        with suppress(TermdeckError):
            if not missing_requirement(profile, env):
                return installed_agent(profiles, profile.name, cwd, env)
    raise TermdeckError(
        "no coding agent is installed; install one, set an API key for the built-in one, "
        "or give --agent-command"
    )


def agent_for_run(
    profiles: Profiles, name: str, options: RunOptions, cwd: str, env: Mapping[str, str]
) -> Profile:
    """With --docker the agent is in the image, and need not be installed here."""
    if options.docker and name and (profile := profile_named(profiles, name)).program:
        return profile
    return installed_agent(profiles, name, cwd, env)
