from termdeck.commands.declaration import Command, argument

GROUPS = {"backup": "Back up the databases, and restore them."}

COMMANDS = (
    Command(
        "backup list",
        "List the backups, newest first.",
        needs="nothing",
        json=True,
        columns=("name", "reason", "bytes"),
        changes=False,
        anywhere=True,
    ),
    Command(
        "backup create",
        "Back up the database and the conversations now, and print where the first is.",
        needs="nothing",
        anywhere=True,
    ),
    Command(
        "backup restore",
        "Stop the server and put a backup in the database's place. Programs keep running.",
        (
            argument(
                "backup",
                "A name or a file; transcripts.db for the conversations. By default the last sound"
                " one of the database, after a question.",
                required=False,
            ),
        ),
        needs="nothing",
        palette=False,
        local=True,
    ),
)
