from termdeck.commands.declaration import Command, argument, flag, option
from termdeck.core.permissions import PERMISSIONS

GROUPS = {"compare": "Give one prompt to several agents, compare their work, and land the best."}

_COMPARISON = argument(
    "comparison",
    "The comparison's name, or one of its sessions. If there is only one "
    "comparison, you can leave it out.",
    required=False,
)

COMMANDS = (
    Command(
        "compare start",
        "Give one prompt to several agents, each in its own worktree, and print the "
        "comparison's name.",
        (
            argument("text", "The prompt. `-` reads it from standard input."),
            option(
                "agent",
                "AGENT[:MODEL]",
                "An agent that gets the prompt. Give two or more. The same agent may come twice.",
                required=True,
                many=True,
            ),
            option(
                "name",
                "NAME",
                "A name for the comparison. The names of its branches begin with it.",
            ),
            option("cwd", "DIR", "The folder to start in.", "path"),
            option(
                "permission", "MODE", "What each agent may do without asking.", choices=PERMISSIONS
            ),
        ),
        palette=False,
        owns_id=True,
        examples=("compare start 'Speed up the cart' --agent claude --agent codex --name cart",),
    ),
    Command(
        "compare list",
        "List the agents that are being compared, with their changes, check results and cost.",
        (
            argument(
                "comparison",
                "List only this comparison, given by its name or by one of its sessions.",
                required=False,
            ),
            flag(
                "wait", "First wait until every agent has ended its turn and no check is running."
            ),
            option(
                "timeout", "SECONDS", "Stop waiting after this long, with exit status 124.", "float"
            ),
        ),
        json=True,
        columns=tuple("comparison name model state files added removed check cost".split()),
        changes=False,
        palette=False,
        anywhere=True,
        examples=("compare list --wait",),
    ),
    Command(
        "compare check",
        "Run the project's check on the work of each agent of a comparison.",
        (_COMPARISON,),
        palette=False,
        anywhere=True,
        examples=("compare check cart",),
    ),
    Command(
        "compare pick",
        "Land one agent's work, as `worktree finish` does, and end its comparison.",
        (
            argument("session", "The session whose work lands."),
            flag("squash", "Land the changes as one commit."),
            option("message", "TEXT", "The message of the commit that this makes."),
            flag("no_check", "Land without running the checks."),
            flag("discard", "Delete the others' work, instead of keeping it on their branches."),
        ),
        palette=False,
        examples=("compare pick cart-codex --squash",),
    ),
    Command(
        "compare end",
        "Close a comparison's agents and remove their worktrees. Their work stays on branches.",
        (
            _COMPARISON,
            flag("discard", "Also delete their work, and end the agents that are still busy."),
        ),
        palette=False,
        anywhere=True,
        examples=("compare end cart",),
    ),
)
