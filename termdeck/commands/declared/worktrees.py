from termdeck.commands.declaration import Command, argument, flag, option

GROUPS = {"worktree": "Review, land and remove the worktrees that agents work in."}

_WORKTREE = argument(
    "worktree",
    "The worktree's name, branch or folder, or a session in it. The default is the "
    "worktree that you are in.",
    required=False,
)

COMMANDS = (
    Command(
        "worktree list",
        "List this project's worktrees, and what each holds that is not merged.",
        (flag("all", "Include every project."),),
        needs="nothing",
        json=True,
        columns=("name", "branch", "base", "state", "path"),
        changes=False,
        examples=("worktree list",),
    ),
    Command(
        "worktree diff",
        "Print the diff of all that landing a worktree would bring in, committed or not.",
        (_WORKTREE,),
        needs="nothing",
        json=True,
        changes=False,
        palette=False,
        examples=("worktree diff api",),
    ),
    Command(
        "worktree update",
        "Commit a worktree's changes, and merge its base branch into it. Conflicts are "
        "left for you to resolve.",
        (
            _WORKTREE,
            option("message", "TEXT", "The commit message for its uncommitted changes."),
            flag("no_hooks", "Commit without running your git hooks."),
        ),
        palette=False,
        examples=("worktree update api",),
    ),
    Command(
        "worktree remove",
        "Remove a worktree and its branch. If work would be lost, it lists that work "
        "and prints a code for --lose.",
        (
            _WORKTREE,
            option(
                "lose",
                "CODE",
                "Go ahead although work is lost. The command prints this code when it refuses.",
            ),
        ),
        palette=False,
        examples=("worktree remove api",),
    ),
)
