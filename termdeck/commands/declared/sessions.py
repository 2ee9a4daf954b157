from termdeck.commands.declaration import SESSION, Command, argument, flag, option
from termdeck.core.permissions import PERMISSIONS

STATES = ("starting", "working", "blocked", "idle", "error", "unknown", "exited")
FALLBACK = option(
    "fallback_agent", "AGENT", "The agent that takes over at a usage limit, or `none`."
)

COMMANDS = (
    Command(
        "new",
        "Start a session in your folder and environment, and print its id.",
        (
            option("name", "NAME", "A name for it."),
            option("cwd", "DIR", "The folder to start in.", "path"),
            option("agent", "AGENT", "claude, codex, opencode, ralph, shell, or one of your own."),
            option("model", "MODEL", "The agent's model."),
            option("prompt", "TEXT", "The agent's first prompt."),
            option("permission", "MODE", "What the agent may do unasked.", choices=PERMISSIONS),
            FALLBACK,
            flag("worktree", "Give it a branch and a checkout of its own."),
            option("docker", "IMAGE", "Run it in a container of this image."),
            flag("preserve_anthropic_api_key", "Pass ANTHROPIC_API_KEY into the container."),
            option("size", "COLSxROWS", "Its size until a client shows it."),
            option("split", "SIDE", "Split the focused pane.", choices=("right", "down")),
            flag("tab", "Open it in a new tab."),
            flag("no_focus", "Leave the focus where it is."),
            argument("command", "A command to run, after `--`.", required=False, many=True),
        ),
        palette=False,
        owns_id=True,
    ),
    Command(
        "ls",
        "List sessions.",
        (flag("all", "Add the closed ones."),),
        json=True,
        columns=("id", "name", "agent", "state", "pid", "cwd", "label"),
        changes=False,
        anywhere=True,
        owns_id=True,
        spans=True,
    ),
    Command(
        "rename", "Name a session.", (SESSION, argument("name", "Its new name.")), palette=False
    ),
    Command("kill", "End a session's program; its pane stays.", (SESSION,), palette=False),
    Command(
        "close",
        "End a session's program and remove its pane.",
        (SESSION, flag("all_processes", "Also end what was detached from it, such as a daemon.")),
        palette=False,
    ),
    Command(
        "take-over",
        "Take over a plan's worker, so that you can type in it.",
        (SESSION,),
        palette=False,
    ),
    Command(
        "send",
        "Type into a session: the text, then the keys, then Enter.",
        (
            SESSION,
            argument("text", "What to type.", required=False),
            flag("enter", "Press Enter."),
            option("key", "KEY", "Press a key, such as `ctrl+c` or `up`.", many=True),
        ),
    ),
    Command(
        "capture",
        "Print a session's screen.",
        (SESSION, flag("scrollback", "Begin with the lines that have scrolled off.")),
        json=True,
        changes=False,
    ),
    Command(
        "wait",
        "Wait until a session is in one of these states, and print which.",
        (
            SESSION,
            option("state", "STATE", "A state.", required=True, many=True, choices=STATES),
            option("timeout", "SECONDS", "Give up after this long, with exit 124.", "float"),
        ),
        changes=False,
        palette=False,
        waits=True,
    ),
)
