"""What the command line asks for."""

from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class RalphOptions:
    prompt: str = ""
    provider: str = ""
    model: str = ""
    base_url: str = ""
    workspace: str = ""
    add_dir: tuple[str, ...] = ()
    context: tuple[str, ...] = ()
    max_turns: int = 0
    """0 means that none was given. Once the workplace is prepared, it means no limit."""
    permission: str = "default"
    """One of `core.permissions.PERMISSIONS`."""
    allow: tuple[str, ...] = ()
    worker: bool = False
    """It works for a plan's run, whose caps hold in place of its own limits."""
    dry_run: bool = False
    accept_settings: bool = False
    output: str = "terminal"
    verbose: bool = False
    interactive: bool = False
    resume: str | None = None
    """An id, a prompt, or "" for the workspace's latest conversation."""
    fork: bool = False
    new_session: bool = False
    session_id: str = ""
    checkpoint: str = ""
    auto_checkpoint: bool = False
