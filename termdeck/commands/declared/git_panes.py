from termdeck.commands.declaration import Command, Param, argument, flag, option
from termdeck.commands.declared.checkpoints import WHERE

_BRANCH = argument("branch", "The branch's name.")
_REMOTE = argument("remote", "A remote's name.", required=False)


def _in_pane(name: str, help: str, *params: Param, examples: tuple[str, ...]) -> Command:
    return Command(
        name, f"{help} It runs in a pane.", (*params, *WHERE), palette=False, examples=examples
    )


COMMANDS = (
    _in_pane(
        "git commit",
        "Commit what is staged.",
        option("message", "TEXT", "The commit message. Without one, git opens your editor."),
        flag("amend", "Replace the last commit."),
        examples=("git commit --message 'Round the totals'",),
    ),
    _in_pane(
        "git switch",
        "Switch to a branch.",
        _BRANCH,
        flag("create", "Create the branch, at the current commit."),
        examples=("git switch coupons --create",),
    ),
    _in_pane(
        "git merge", "Merge a branch into this one.", _BRANCH, examples=("git merge coupons",)
    ),
    _in_pane(
        "git continue",
        "Continue the merge, rebase, cherry-pick or revert.",
        examples=("git continue",),
    ),
    _in_pane(
        "git abort",
        "Abort the merge, rebase, cherry-pick or revert. A checkpoint is taken first.",
        examples=("git abort",),
    ),
    _in_pane(
        "git unstash",
        "Apply a stash, and drop it if that went well.",
        argument("stash", "The stash's number or id. The default is the newest.", required=False),
        flag("keep", "Keep the stash after applying it."),
        examples=("git unstash",),
    ),
    _in_pane("git fetch", "Fetch from one remote, or from all.", _REMOTE, examples=("git fetch",)),
    _in_pane("git pull", "Fast-forward this branch to its upstream.", examples=("git pull",)),
    _in_pane(
        "git push",
        "Push this branch. The first push sets its upstream.",
        _REMOTE,
        examples=("git push",),
    ),
    Command(
        "git clone",
        "Clone a repository. It runs in a pane.",
        (
            argument("url", "The repository's URL or path."),
            argument("folder", "The folder to clone into.", required=False),
        ),
        palette=False,
        examples=("git clone https://example.com/shop.git",),
    ),
)
