from termdeck.commands.declaration import Command, argument, option

GROUPS = {"bundle": "Move a session or a project to another machine or path."}

COMMANDS = (
    Command(
        "bundle export",
        "Pack a session, or a project's sessions and layout, into a file, and print its path.",
        (
            argument("session", "An id, a unique start of one, or a name.", required=False),
            option("project", "PROJECT", "A project's name or folder; `.` is this one."),
            option("output", "FILE", "The file to make. NAME.termdeck.zip by default.", "path"),
        ),
        needs="nothing",
        heavy=True,
        output_ending=".termdeck.zip",
    ),
    Command(
        "bundle import",
        "Add a bundle's sessions. Nothing is overwritten, and nothing started.",
        (
            argument("file", "The bundle.", "path")._replace(copied=True),
            option("cwd", "DIR", "Where its code is now. This folder by default.", "path"),
        ),
        needs="nothing",
        json=True,
        heavy=True,
    ),
    Command(
        "bundle arrived",
        "Take in the sessions that another process has imported.",
        needs="running-server",
        hidden=True,
        palette=False,
        local=True,
    ),
)
