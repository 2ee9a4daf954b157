from termdeck.commands.declaration import SESSION, Command, flag, option

COMMANDS = (
    Command(
        "resume",
        "Reopen a closed session, or restart an open one in place.",
        (
            SESSION,
            flag("fresh", "Start a new conversation instead of resuming its own."),
            option("cwd", "DIR", "Move the session to this folder.", "path"),
        ),
        examples=("resume api",),
    ),
    Command(
        "fork",
        "Open a copy of a session's conversation in a new pane, and print its id.",
        (
            SESSION,
            option("name", "NAME", "A name for the copy."),
            flag(
                "worktree",
                "Give the copy a new worktree, which starts with the uncommitted changes.",
            ),
            flag("clean", "With --worktree, leave the uncommitted changes out."),
        ),
        palette=False,
        owns_id=True,
        examples=("fork api --name api-2 --worktree",),
    ),
)
