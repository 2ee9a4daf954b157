from termdeck.commands.declaration import Command, Param, argument, flag, option
from termdeck.commands.declared.checkpoints import in_workspace

GROUPS = {"git": "Review, commit and publish a workspace's changes."}

_PATHS = argument("paths", "Files or folders; `.` is everything here.", many=True)
_HUNK = option("hunk", "H", "Only this hunk: its number from 1, or its id in `git diff --json`.")
_REMOTE = argument("name", "The remote's name.")


def _listing(name: str, help: str, columns: str = "", *params: Param) -> Command:
    return Command(name, help, params, json=True, columns=tuple(columns.split()), changes=False)


COMMANDS = in_workspace(
    _listing("git status", "List the changed files, and the sessions that changed them."),
    _listing(
        "git diff",
        "Show the changes that are not staged, new files included.",
        "",
        _PATHS._replace(required=False),
        flag("staged", "Show the staged ones instead."),
    ),
    Command("git stage", "Stage changes, or mark conflicts as resolved.", (_PATHS, _HUNK)),
    Command("git unstage", "Unstage changes, and leave the files as they are.", (_PATHS, _HUNK)),
    Command("git discard", "Take a checkpoint, then discard unstaged changes.", (_PATHS, _HUNK)),
    Command(
        "git resolve",
        "Take a checkpoint, then settle conflicts with one side's whole file.",
        (argument("side", "`ours` or `theirs`.", choices=("ours", "theirs")), _PATHS),
    ),
    _listing(
        "git log",
        "List commits, newest first.",
        "id author subject",
        argument("start", "A branch or commit to start from.", required=False),
        option("limit", "N", "How many; 50 unless given.", "int"),
    ),
    _listing("git branches", "List the branches.", "name current upstream standing subject"),
    Command(
        "git delete-branch", "Delete a branch that is merged.", (argument("branch", "Its name."),)
    ),
    _listing("git stashes", "List the stashes.", "name subject"),
    Command(
        "git stash",
        "Put every change aside, new files included.",
        (argument("message", "What to call it.", required=False),),
    ),
    Command("git drop-stash", "Drop a stash.", (argument("stash", "Its number or id."),)),
    _listing("git remotes", "List the remotes.", "name url"),
    Command("git add-remote", "Add a remote.", (_REMOTE, argument("url", "Its address or path."))),
    Command("git remove-remote", "Forget a remote.", (_REMOTE,)),
)
