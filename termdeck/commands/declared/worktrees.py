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
        "worktree finish",
        "Commit a worktree's changes, land its branch, and remove it. "
        "With no way given, show the diff and ask.",
        (
            _WORKTREE,
            flag("merge", "Merge the branch into its base."),
            flag("squash", "Add its changes to its base as one commit."),
            flag("keep", "Merge nothing, and keep the branch."),
            option("into", "BRANCH", "Land on this branch instead of its base."),
            option("message", "TEXT", "The message of the commits that this makes."),
        ),
        palette=False,
    ),
    Command(
        "worktree update",
        "Commit a worktree's changes and merge its base into it, leaving conflicts to resolve.",
        (_WORKTREE,),
        palette=False,
    ),
    Command(
        "worktree remove",
        "Remove a worktree and its branch. What would be lost is named first, with a code.",
        (_WORKTREE, option("lose", "CODE", "Accept the loss that this code was given for.")),
        palette=False,
    ),
)
