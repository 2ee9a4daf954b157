from termdeck.commands.declaration import Command, argument, option

GROUPS = {
    "policy": "Try the rules that answer approvals.",
    "notify": "Try the notifications.",
}

COMMANDS = (
    Command(
        "policy check",
        "Say what the rules in the config file would decide, and why.",
        (
            argument("command", "A shell command, in quotes.", required=False),
            option("agent", "AGENT", "The agent that asks."),
            option("cwd", "DIR", "The session's folder, if not this one.", "path"),
            option("tool", "TOOL", "The tool. The default is `shell`, or `edit` with --path."),
            option("path", "FILE", "A file that the request names.", many=True),
        ),
        needs="nothing",
        json=True,
        changes=False,
    ),
    Command("notify test", "Send a test notification by every configured means.", anywhere=True),
)
