from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"worktree": "Review, land and remove the worktrees that agents work in."}

_WORKTREE = argument(
    "worktree",
    "Its name, branch or folder, or a session in it. The one you are in by default.",
    required=False,
)

COMMANDS = (
    Command(
        "worktree list",
        "List this project's worktrees, and what each holds that is not merged.",
        (flag("all", "List every project's."),),
        needs="nothing",
        json=True,
        columns=("name", "branch", "base", "state", "path"),
        changes=False,
    ),
    Command(
        "worktree diff",
        "Print all that finishing a worktree would bring in, committed or not.",
        (_WORKTREE,),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
    ),
    Command(
        "worktree update",
        "Commit a worktree's changes and merge its base into it, leaving conflicts to resolve.",
        (
            _WORKTREE,
            option("message", "TEXT", "The message for its uncommitted changes."),
            flag("no_hooks", "Commit them without running your git hooks."),
        ),
        palette=False,
    ),
    Command(
        "worktree remove",
        "Remove a worktree and its branch. What would be lost is named first, with a code.",
        (_WORKTREE, option("lose", "CODE", "Accept the loss that this code was given for.")),
        palette=False,
    ),
)
