from termdeck.commands.declaration import SESSION, Command, argument, flag, option
from termdeck.core.permissions import PERMISSIONS

STATES = ("starting", "working", "blocked", "idle", "error", "unknown", "exited")
FALLBACK = option(
    "fallback_agent", "AGENT", "The agent that takes the work over at a usage limit, or `none`."
)

COMMANDS = (
    Command(
        "new",
        "Start a session in your folder and environment, and print its id.",
        (
            option("name", "NAME", "A name for the session."),
            option("cwd", "DIR", "The folder to start in.", "path"),
            option(
                "agent",
                "AGENT",
                "The agent to start, such as `claude` or `codex`. `termdeck agents` lists them "
                "all.",
            ),
            option("model", "MODEL", "The agent's model."),
            option("prompt", "TEXT", "The agent's first prompt."),
            option(
                "permission", "MODE", "What the agent may do without asking.", choices=PERMISSIONS
            ),
            FALLBACK,
            flag("worktree", "Give the session a worktree and a branch of its own."),
            option("docker", "IMAGE", "Run it in a container of this image."),
            flag("preserve_anthropic_api_key", "Pass ANTHROPIC_API_KEY into the container."),
            option("size", "COLSxROWS", "The size of its terminal, until it is shown in a pane."),
            option("split", "SIDE", "Split the focused pane.", choices=("right", "down")),
            flag("tab", "Open it in a new tab."),
            flag("no_focus", "Leave the focus where it is."),
            argument("command", "A command to run, after `--`.", required=False, many=True),
        ),
        palette=False,
        owns_id=True,
        examples=(
            "new --agent claude --name api",
            "new --agent codex --worktree --prompt 'Fix the failing tests'",
            "new --name web --split down -- npm run dev",
        ),
    ),
    Command(
        "ls",
        "List sessions.",
        (flag("all", "Include closed sessions."),),
        json=True,
        columns=("id", "name", "agent", "state", "pid", "cwd", "label"),
        changes=False,
        anywhere=True,
        owns_id=True,
        spans=True,
        examples=("ls", "ls --all --json"),
    ),
    Command(
        "rename",
        "Name a session.",
        (SESSION, argument("name", "Its new name.")),
        palette=False,
        examples=("rename api orders",),
    ),
    Command(
        "kill",
        "End a session's program. Its pane stays open.",
        (SESSION,),
        palette=False,
        examples=("kill web",),
    ),
    Command(
        "close",
        "End a session's program and remove its pane.",
        (
            SESSION,
            flag(
                "all_processes",
                "Also end the processes that have detached from it, such as a daemon.",
            ),
        ),
        palette=False,
        examples=("close web",),
    ),
    Command(
        "take-over",
        "Take over a plan's worker, so that you can type in it.",
        (SESSION,),
        palette=False,
        examples=("take-over 9c41",),
    ),
    Command(
        "send",
        "Type into a session. The text is typed first, then the keys, and then Enter.",
        (
            SESSION,
            argument("text", "What to type.", required=False),
            flag("enter", "Press Enter."),
            option("key", "KEY", "Press a key, such as `ctrl+c` or `up`.", many=True),
        ),
        examples=("send web 'npm test' --enter", "send web --key ctrl+c"),
    ),
    Command(
        "capture",
        "Print a session's screen.",
        (SESSION, flag("scrollback", "Begin with the lines that have scrolled off.")),
        json=True,
        changes=False,
        examples=("capture web --scrollback",),
    ),
    Command(
        "wait",
        "Wait until a session is in one of the given states, and print that state.",
        (
            SESSION,
            option(
                "state",
                "STATE",
                "A state to wait for. `idle` also waits for queued prompts, unless they are held.",
                required=True,
                many=True,
                choices=STATES,
            ),
            option(
                "timeout", "SECONDS", "Stop waiting after this long, with exit status 124.", "float"
            ),
        ),
        changes=False,
        palette=False,
        waits=True,
        examples=("wait api --state idle --state blocked --timeout 600",),
    ),
)
