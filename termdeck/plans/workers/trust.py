"""Have the user's word before an agent trusts a folder, since it then runs what that configures."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.headless.command import dialect_of
from termdeck.agents.profile import Profile
from termdeck.core.run import RunOptions
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.trust import trust_refusal
from termdeck.workspace.projects.fingerprints import main_checkout


def require_trust(
    profile: Profile, headless: bool, project: Path, env: Mapping[str, str], cure: str = ""
) -> None:
    """Raise unless the user has trusted the folder. `trust_question` turns that into a question.

    It blocks.
    """
    dialect = dialect_of(profile)
    if not (dialect and dialect.needs_trust(project, env, headless)):
        return
    # An agent files a worktree's trust under the main checkout.
    if dialect.needs_trust(main_checkout(project), env, headless=False):
        raise trust_refusal(profile.name, project, cure)


def require_trust_for_run(
    profile: Profile, headless: bool, options: RunOptions, cwd: str, env: Mapping[str, str]
) -> None:
    """A container has settings of its own, and confines whatever a folder sets up. It blocks."""
    if not (options.trust or (options.docker and headless)):
        require_trust(profile, headless, Path(cwd), {"HOME": os.devnull} if options.docker else env)


def asks_for_trust(signal: Signal, handoff: str) -> bool:
    """For a dialog that an agent shows as it starts. Of a question, the last choice is taken.

    The hand-off folder is termdeck's own, so a dialog about that needs no word from the user.
    """
    # A narrow pane wraps the path, and an agent may shorten its start.
    if "".join(signal.text.split()).endswith("/".join(Path(handoff).parts[-3:])):
        return False
    words = f"{signal.text} {signal.detail}".lower()
    return signal.kind is SignalKind.APPROVAL and bool(re.search(r"(?<![\w/-])trust", words))
