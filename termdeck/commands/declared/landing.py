from termdeck.commands.declaration import Command, argument, flag, option

_SQUASH = flag("squash", "Add its changes as one commit.")
_WAYS = (
    flag("pr", "Merge nothing here; push its branch, and open a pull request with `gh`."),
    flag("push", "Then push the branch that holds the work."),
    option("into", "BRANCH", "Land on this branch, not on the one that it started from."),
    option("message", "TEXT", "The message of the commit that this makes."),
    flag("partial", "Land a run that has failed, or has steps undone or unverified."),
    flag("no_check", "Land it without running the checks."),
    flag("no_hooks", "Land it without running your git hooks."),
)

COMMANDS = (
    Command(
        "plan merge",
        "Land a run on the branch that it started from, once the checks pass on the merged tree.",
        (
            argument(
                "run",
                "A run's id, or the start of one. This project's latest by default.",
                required=False,
            ),
            _SQUASH,
            *_WAYS,
        ),
    ),
    Command(
        "worktree finish",
        "Commit a worktree's changes, land its branch, and remove it. "
        "With no way given, show the diff and ask.",
        (
            argument(
                "worktree",
                "Its name, branch or folder, or a session in it. The one you are in by default.",
                required=False,
            ),
            flag("merge", "Merge the branch into its base, once the project's check passes."),
            _SQUASH,
            flag("keep", "Merge nothing, and keep the branch."),
            *_WAYS,
        ),
        palette=False,
    ),
)
