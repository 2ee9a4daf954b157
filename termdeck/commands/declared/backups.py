from termdeck.commands.declaration import Command, argument

GROUPS = {"backup": "Back up the database, and restore it."}

COMMANDS = (
    Command(
        "backup list",
        "List the backups, newest first.",
        needs="nothing",
        json=True,
        columns=("name", "reason", "bytes"),
        changes=False,
    ),
    Command("backup create", "Back up the database now, and print where.", needs="nothing"),
    Command(
        "backup restore",
        "Stop the server and put a backup in the database's place. Programs keep running.",
        (
            argument(
                "backup",
                "A name or a file. By default the last sound one, after a question.",
                required=False,
            ),
        ),
        needs="nothing",
        palette=False,
    ),
)
