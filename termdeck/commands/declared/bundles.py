from termdeck.commands.declaration import Command, argument, option

GROUPS = {"bundle": "Move a session or a project to another machine or path."}

COMMANDS = (
    Command(
        "bundle export",
        "Pack a session, or a project's sessions and layout, into a file, and print its path.",
        (
            argument(
                "session", "A session's name, its id, or the start of its id.", required=False
            ),
            option(
                "project",
                "PROJECT",
                "Pack this project, given by name or folder. `.` is the current one.",
            ),
            option(
                "output", "FILE", "The file to write. The default is NAME.termdeck.zip.", "path"
            ),
        ),
        needs="nothing",
        heavy=True,
        output_ending=".termdeck.zip",
        examples=("bundle export api --output api.termdeck.zip", "bundle export --project ."),
    ),
    Command(
        "bundle import",
        "Add a bundle's sessions to this deck. This overwrites nothing and starts no program.",
        (
            argument("file", "The bundle.", "path")._replace(copied=True),
            option(
                "cwd",
                "DIR",
                "The folder that holds the project here. The default is the current folder.",
                "path",
            ),
        ),
        needs="nothing",
        json=True,
        heavy=True,
        examples=("bundle import api.termdeck.zip",),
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
