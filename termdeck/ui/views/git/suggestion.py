"""The message that landing suggests, from the prompt that asked for the work."""

import re

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.taken_back import taken_back
from termdeck.core.checkpoint import CheckpointKind
from termdeck.core.text import one_line
from termdeck.ui.views.git.landing import PULL_REQUEST
from termdeck.workspace.repository.status import operation
from termdeck.workspace.worktrees.listing import LinkedWorktree
from termdeck.workspace.worktrees.merging import messages

_LONGEST = 72
_COURTESY = re.compile(
    r"^(?:(?:hi|hey|ok|okay|now|please|let's|(?:can|could|would|will) you"
    r"|i(?: want| need|'d like| would like) you to)[ ,!]+)+",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\b\w\.\w)[.?!](?: |$)|,? please[.?!]?$")


def suggested_messages(
    linked: LinkedWorktree, has_uncommitted: bool, first_prompt: str, history: CheckpointHistory
) -> dict[str, str]:
    """By way, where that makes a commit of work which has no one message of its own. It blocks."""
    if not linked.exists:
        return {}
    # In a merge, what is uncommitted is not the task's work.
    is_loose = has_uncommitted and not operation(linked.path)
    ways = ["merge", PULL_REQUEST, "keep"] if is_loose else []
    ways += ["squash"] if is_loose or len(messages(linked, linked.head)) > 1 else []
    task = _task(linked, history) or first_prompt
    return dict.fromkeys(ways, subject_of(task)) if task else {}


def _task(linked: LinkedWorktree, history: CheckpointHistory) -> str:
    """The first prompt that changed files. Later ones, such as comments, only mend that work."""
    checkpoints = history.checkpoints()
    undone = taken_back(checkpoints)
    # A folder's name can come again, and its checkpoints outlast it.
    made_at = (linked.path / ".git").stat().st_mtime
    for one in reversed(checkpoints):
        is_work = one.kind is CheckpointKind.AFTER_TURN and one.files and one.label
        if is_work and one.created_at >= made_at and one.number not in undone:
            return one.label
    return ""


def subject_of(prompt: str) -> str:
    """Its first sentence as an order, cut between words."""
    line = _COURTESY.sub("", one_line(prompt.strip().partition("\n")[0].lstrip("# "), 400))
    subject = _SENTENCE_END.split(line, maxsplit=1)[0]
    if len(subject) > _LONGEST:
        start = subject[: _LONGEST + 1]
        clause = start.rpartition(", ")[0]
        subject = clause if len(clause) > _LONGEST // 2 else start.rpartition(" ")[0] or start[:-1]
    first = subject.partition(" ")[0]
    # A name from the code keeps its case.
    is_word = first.isalpha() and first.islower()
    return (subject[:1].upper() + subject[1:] if is_word else subject).rstrip(" ,;:")
