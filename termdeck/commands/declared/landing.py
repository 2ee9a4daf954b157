from termdeck.commands.declaration import RUN, Command, argument, flag, option

_SQUASH = flag("squash", "Land the changes as one commit.")
_WAYS = (
    flag("pr", "Push the branch and open a pull request with `gh`, instead of merging."),
    flag("push", "Afterwards, push the branch that holds the work."),
    option("into", "BRANCH", "Land on this branch instead of the one that the work started from."),
    option("message", "TEXT", "The message of the commit that this makes."),
    flag(
        "partial",
        "Land a run even if it has failed, or has steps that are unfinished or unverified.",
    ),
    flag("no_check", "Land without running the checks."),
    flag("no_hooks", "Land without running your git hooks."),
)

COMMANDS = (
    Command(
        "plan merge",
        "Land a run on the branch that it started from, once the checks pass on the merged tree.",
        (
            RUN,
            _SQUASH,
            *_WAYS,
        ),
        examples=("plan merge --squash", "plan merge --pr"),
    ),
    Command(
        "worktree finish",
        "Commit a worktree's changes, land its branch, and remove the worktree. Unless "
        "an option says how to land it, termdeck shows the diff and asks.",
        (
            argument(
                "worktree",
                "The worktree's name, branch or folder, or a session in it. The default is the "
                "worktree that you are in.",
                required=False,
            ),
            flag("merge", "Merge the branch into its base, once the project's check passes."),
            _SQUASH,
            flag("keep", "Keep the branch, without merging it."),
            *_WAYS,
        ),
        palette=False,
        examples=("worktree finish api --squash --message 'Add the orders API'",),
    ),
)
