"""What a front must know before it asks a question. As commands, they work on any machine."""

from termdeck.commands.declaration import Command, Param, argument, flag, option
from termdeck.commands.declared.checkpoint_reverts import FILE, FILES_ONLY, INCLUDE
from termdeck.commands.declared.checkpoints import CHECKPOINT, WHERE

_CHECKPOINT = CHECKPOINT._replace(required=False)


def _step(name: str, help: str, *params: Param) -> Command:
    return Command(name, help, params, "nothing", changes=False, hidden=True, palette=False)


COMMANDS = (
    _step("checkpoint coverage", "Name the workspace, and why it gets no checkpoints.", *WHERE),
    _step("checkpoint news", "Give the patches since the last look, and mark them seen.", *WHERE),
    _step("checkpoint working", "Name the sessions that a revert waits for.", _CHECKPOINT, *WHERE),
    _step(
        "checkpoint preview",
        "Put a revert or an undo in words, with its token and its questions.",
        _CHECKPOINT,
        FILE,
        INCLUDE,
        FILES_ONLY,
        flag("undo", "It is an undo."),
        option("diff", "PATH", "Give this file's whole patch; with `.`, every file's."),
        *WHERE,
    ),
    _step(
        "worktree show",
        "Describe one worktree, as `worktree list` does.",
        argument("worktree", "As for `worktree remove`.", required=False),
    ),
    _step(
        "project proposal",
        "Give the settings that `init` offers.",
        option("cwd", "DIR", "A folder of the project.", "path"),
    ),
)
