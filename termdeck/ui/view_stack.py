"""Which of the actions after the prefix leave the open views in place, to come back to."""

from contextvars import ContextVar

PASSING = frozenset(
    """
    help palette detach suspend redraw reload-config toggle-sidebar paste go-on resume-queue
    cancel-go-on handoff rename rename-tab new-checkpoint set-up-project prune-runs
    """.split()
)
"""These actions open a small dialog or nothing, and leave the open views as they are."""

STACKED = frozenset(
    """
    inbox overview compose queue find-session switch-project usage explain settings runs
    search-transcripts checkpoints undo-turn unseen-changes files find-file search-files git
    worktrees finish-worktree review-comments review-changes
    """.split()
)
"""Each opens its view over the others, in place of any that it opened before.

An action in neither set is about the panes, so it goes back to them first.
"""

acting: ContextVar[str] = ContextVar("acting", default="")
"""The stacked action that is under way. The task that it starts to open its view inherits this."""
