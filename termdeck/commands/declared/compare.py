from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.core.permissions import PERMISSIONS

GROUPS = {"compare": "Give one prompt to several agents, compare their work, and land the best."}

_COMPARISON = argument(
    "comparison", "Its name, or one of its sessions. The only one by default.", required=False
)

COMMANDS = (
    Command(
        "compare start",
        "Give one prompt to several agents, each in its own worktree, and print the name for them.",
        (
            argument("text", "The prompt. `-` reads it from standard input."),
            option(
                "agent",
                "AGENT[:MODEL]",
                "An agent to give it to. Name two or more; the same one may come twice.",
                required=True,
                many=True,
            ),
            option("name", "NAME", "A name for the comparison, which its branches begin with."),
            option("cwd", "DIR", "The folder to start in.", "path"),
            option("permission", "MODE", "What each agent may do unasked.", choices=PERMISSIONS),
        ),
        palette=False,
        owns_id=True,
    ),
    Command(
        "compare list",
        "List the agents that are being compared, with their changes, check results and cost.",
        (
            argument("comparison", "Its name, or one of its sessions.", required=False),
            flag("wait", "First wait until each has ended its turn, and no check runs."),
            option("timeout", "SECONDS", "Stop waiting after this long, with exit 124.", "float"),
        ),
        json=True,
        columns=tuple("comparison name model state files added removed check cost".split()),
        changes=False,
        palette=False,
        anywhere=True,
    ),
    Command(
        "compare check",
        "Run the project's check on the work of each agent of a comparison.",
        (_COMPARISON,),
        palette=False,
        anywhere=True,
    ),
    Command(
        "compare pick",
        "Land one agent's work, as `worktree finish` does, and end its comparison.",
        (
            argument("session", "The session whose work lands."),
            flag("squash", "Add its changes as one commit."),
            option("message", "TEXT", "The message of the commit that this makes."),
            flag("no_check", "Land it without running the checks."),
            flag("discard", "Delete the others' work, instead of keeping it on their branches."),
        ),
        palette=False,
    ),
    Command(
        "compare end",
        "Close a comparison's agents and remove their worktrees. Their work stays on branches.",
        (_COMPARISON, flag("discard", "Delete their work too, and end those that are busy.")),
        palette=False,
        anywhere=True,
    ),
)
