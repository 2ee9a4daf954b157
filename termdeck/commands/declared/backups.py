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
        examples=("backup list",),
    ),
    Command(
        "backup create",
        "Back up the database and the transcripts now, and print the path of the "
        "database's backup.",
        needs="nothing",
        anywhere=True,
        examples=("backup create",),
    ),
    Command(
        "backup restore",
        "Stop the server and replace the database with a backup. Programs keep running.",
        (
            argument(
                "backup",
                "A backup's name or file, or `transcripts.db` for the transcripts. Without one,"
                " termdeck offers the latest backup of the database that is undamaged.",
                required=False,
            ),
        ),
        needs="nothing",
        palette=False,
        local=True,
        examples=("backup restore",),
    ),
)
