"""The message for a worktree's work, from the prompt that asked for it."""

import asyncio
import re

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.opening import history_at
from termdeck.checkpoints.taken_back import taken_back
from termdeck.commands.handlers.review import running_agents
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.checkpoint import CheckpointKind
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.workspace.worktrees.listing import LinkedWorktree

_LONGEST = 72
_COURTESY = re.compile(
    r"^(?:(?:hi|hey|ok|okay|now|please|let's|(?:can|could|would|will) you"
    r"|i(?: want| need|'d like| would like) you to)[ ,!]+)+",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\b\w\.\w)[.?!](?: |$)|,? please[.?!]?$")


async def task_subject(deck: Deck, linked: LinkedWorktree) -> str:
    """Empty if no prompt is known. Both of its sources have their secrets masked."""

    def read_task() -> str:
        with history_at(deck.paths, settings, linked.path) as history:
            return _task(linked, history)

    settings = deck.settings[CheckpointSettings]
    task = await asyncio.to_thread(read_task) if linked.exists else ""
    first_line = next((one.facts.first_prompt for one in running_agents(deck, linked.path)), "")
    # A checkpoint's label joins the prompt's lines, which would run a heading into its text.
    is_same_prompt = first_line and task.lstrip("#> ").startswith(first_line)
    return subject_of(first_line if is_same_prompt or not task else task)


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
