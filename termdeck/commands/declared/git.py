from termdeck.commands.declaration import Command, Param, argument, flag, option
from termdeck.commands.declared.checkpoints import in_workspace

GROUPS = {"git": "Review, commit and publish a workspace's changes."}

_PATHS = argument("paths", "Files or folders. `.` is everything in the current folder.", many=True)
_HUNK = option(
    "hunk",
    "H",
    "Take only this hunk. Give its number, counting from 1, or its id from "
    "`termdeck git diff --json`.",
)
_REMOTE = argument("name", "The remote's name.")


def _listing(
    name: str, help: str, columns: str = "", *params: Param, examples: tuple[str, ...]
) -> Command:
    shown = tuple(columns.split())
    return Command(name, help, params, json=True, columns=shown, changes=False, examples=examples)


COMMANDS = in_workspace(
    _listing(
        "git status",
        "List the changed files, and the sessions that changed them.",
        examples=("git status",),
    ),
    _listing(
        "git diff",
        "Show the changes that are not staged, new files included.",
        "",
        _PATHS._replace(required=False),
        flag("staged", "Show the staged changes instead."),
        examples=("git diff src/cart.py",),
    ),
    Command(
        "git stage",
        "Stage changes, or mark conflicts as resolved.",
        (_PATHS, _HUNK),
        examples=("git stage src/cart.py --hunk 1",),
    ),
    Command(
        "git unstage",
        "Unstage changes, and leave the files as they are.",
        (_PATHS, _HUNK),
        examples=("git unstage src/cart.py",),
    ),
    Command(
        "git discard",
        "Discard unstaged changes. A checkpoint is taken first.",
        (_PATHS, _HUNK),
        examples=("git discard src/cart.py",),
    ),
    Command(
        "git resolve",
        "Resolve conflicts by taking one side's whole file. A checkpoint is taken first.",
        (argument("side", "The side to take.", choices=("ours", "theirs")), _PATHS),
        examples=("git resolve theirs package-lock.json",),
    ),
    _listing(
        "git log",
        "List commits, newest first.",
        "id author subject",
        argument("start", "A branch or commit to start from.", required=False),
        option("limit", "N", "List at most this many commits. The default is 50.", "int"),
        examples=("git log --limit 10",),
    ),
    _listing(
        "git branches",
        "List the branches.",
        "name current upstream standing subject",
        examples=("git branches",),
    ),
    Command(
        "git delete-branch",
        "Delete a branch that is merged.",
        (argument("branch", "The branch's name."),),
        examples=("git delete-branch coupons",),
    ),
    _listing("git stashes", "List the stashes.", "name subject", examples=("git stashes",)),
    Command(
        "git stash",
        "Stash every change, including new files.",
        (argument("message", "A description of the stash.", required=False),),
        examples=("git stash 'Half of the coupons'",),
    ),
    Command(
        "git drop-stash",
        "Drop a stash.",
        (argument("stash", "The stash's number or id."),),
        examples=("git drop-stash 0",),
    ),
    _listing("git remotes", "List the remotes.", "name url", examples=("git remotes",)),
    Command(
        "git add-remote",
        "Add a remote.",
        (_REMOTE, argument("url", "The repository's URL or path.")),
        examples=("git add-remote upstream https://example.com/shop.git",),
    ),
    Command(
        "git remove-remote",
        "Remove a remote.",
        (_REMOTE,),
        examples=("git remove-remote upstream",),
    ),
)
