from termdeck.commands.declaration import Command, argument, option

GROUPS = {
    "policy": "Test the rules that answer approvals for you.",
    "notify": "Test the notifications.",
}

COMMANDS = (
    Command(
        "policy check",
        "Say what the policy would decide about a request, and why.",
        (
            argument("command", "A shell command, in quotes.", required=False),
            option("agent", "AGENT", "The agent that asks."),
            option("cwd", "DIR", "The session's folder. The default is the current one.", "path"),
            option("tool", "TOOL", "The tool. The default is `shell`, or `edit` with --path."),
            option("path", "FILE", "A file that the request names.", many=True),
        ),
        needs="nothing",
        json=True,
        changes=False,
        examples=(
            "policy check 'git push --force' --agent claude",
            "policy check --path src/cart.py",
        ),
    ),
    Command(
        "notify test",
        "Send a test notification by every configured means.",
        anywhere=True,
        examples=("notify test",),
    ),
)
