"""What is known of a session beyond its record. It is plain memory, so drawing may read it."""

from enum import StrEnum

from termdeck.core.dataclass import dataclass


class Attention(StrEnum):
    """Why a session wants a visit. The most urgent comes first."""

    WAITING = "waiting"
    FAILED = "failed"
    LIMITED = "limited"
    STALLED = "stalled"
    INTERRUPTED = "interrupted"
    FINISHED = "finished"


class AtReset(StrEnum):
    """How a limited agent will go on."""

    TOLD = "told"
    ITSELF = "itself"


@dataclass(frozen=True)
class Facts:
    """`Sessions.set_facts` changes them, and emits `Changed`.

    Every text has its secrets masked and no control character. All but `prompt` are one line.
    """

    project: str = ""
    """Its project's name, or its folder's until that is known."""
    branch: str = ""
    """On a detached HEAD, the start of the commit's id. Empty outside a repository."""
    worktree: str = ""
    """The name of the linked worktree that it is in."""
    added: int = 0
    removed: int = 0
    """Lines since the last commit, or in a linked worktree since it left its base.

    Where several agents share a checkout, each has those of the files that its own turns changed.
    """
    own_files: frozenset[str] = frozenset()
    """Those files, as git names them. Empty when it shares its checkout with no other agent."""

    first_prompt: str = ""
    prompt: str = ""
    """The latest one, with its line breaks."""
    task: str = ""
    """The same on one line."""
    prompted_at: float = 0
    last_words: str = ""
    """The last thing that its agent has said since that prompt."""
    activity: str = ""
    """The tool call under way, or else the last words."""
    queued: int = 0
    held: int = 0
    held_for: str = ""
    """How many of the queued prompts are held, and why."""
    requests: int = 0
    """How many of its requests wait."""

    job: str = ""
    """The command in a shell's foreground."""
    trouble: str = ""
    """Why it has failed, is limited or has stalled."""
    stalled: bool = False
    limited: bool = False
    resets_at: float | None = None
    """When the limit ends, if the agent says so."""
    at_reset: AtReset | None = None
    """None if it will wait for the user."""
    interrupted: bool = False
    """Its last turn was cut short by a key or a denial."""
