from termdeck.commands.declaration import Command, argument, flag, option

COMMANDS = (
    Command(
        "machine foreground",
        "Tell another machine a session's current folder, and what it is busy with.",
        (
            argument("id", "The session's id."),
            option("program", "PATTERN", "Say only whether such a program runs.", many=True),
        ),
        changes=False,
        hidden=True,
        local=True,
    ),
    Command(
        "machine colours",
        "Take the colours of the terminal at the other end of a link.",
        (argument("colours", "As JSON."),),
        changes=False,
        hidden=True,
        local=True,
    ),
    Command(
        "machine choices",
        "List the agents and the projects that the new-session dialog offers.",
        (option("session", "SESSION", "Propose the folder that this one is in."),),
        changes=False,
        hidden=True,
    ),
    Command(
        "machine folders",
        "List the folders whose paths begin like this one.",
        (
            argument("start", "The start of an absolute path."),
            flag("check", "Fail unless that is a folder itself."),
        ),
        changes=False,
        hidden=True,
    ),
    Command(
        "machine remember",
        "Store what the new-session dialog has started in a folder, to offer it again.",
        (
            argument("folder", "An absolute path."),
            argument("agent", "The agent."),
            argument("permission", "Its mode."),
            option("model", "MODEL", "The agent's model."),
            flag("worktree", "It was given a worktree."),
        ),
        hidden=True,
    ),
)
