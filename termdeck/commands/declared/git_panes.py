from termdeck.commands.declaration import Command, Param, argument, flag, option
from termdeck.commands.declared.checkpoints import WHERE

_BRANCH = argument("branch", "The branch's name.")
_REMOTE = argument("remote", "A remote's name.", required=False)


def _in_pane(name: str, help: str, *params: Param) -> Command:
    return Command(name, f"{help} It runs in a pane.", (*params, *WHERE), palette=False)


COMMANDS = (
    _in_pane(
        "git commit",
        "Commit what is staged.",
        option("message", "TEXT", "Without one, git opens your editor."),
        flag("amend", "Replace the last commit."),
    ),
    _in_pane("git switch", "Switch to a branch.", _BRANCH, flag("create", "Create it here.")),
    _in_pane("git merge", "Merge a branch into this one.", _BRANCH),
    _in_pane("git continue", "Go on with the merge, rebase, cherry-pick or revert."),
    _in_pane("git abort", "Take a checkpoint, then give up the merge, rebase or the like."),
    _in_pane(
        "git unstash",
        "Apply a stash, and drop it if that went well.",
        argument("stash", "Its number or id; the newest unless given.", required=False),
        flag("keep", "Keep it in the list."),
    ),
    _in_pane("git fetch", "Fetch from one remote, or from all.", _REMOTE),
    _in_pane("git pull", "Fast-forward this branch to its remote one."),
    _in_pane("git push", "Push this branch; the first push makes it follow the remote.", _REMOTE),
    Command(
        "git clone",
        "Clone a repository. It runs in a pane.",
        (
            argument("url", "Its address or path."),
            argument("folder", "A new folder for it.", required=False),
        ),
        palette=False,
    ),
)
