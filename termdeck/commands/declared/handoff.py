from termdeck.commands.declaration import SESSION, Command, flag, option
from termdeck.core.permissions import PERMISSIONS

COMMANDS = (
    Command(
        "handoff",
        "Move a session's work to another agent in the same folder, and print the new id.",
        (
            SESSION,
            option("agent", "AGENT", "The agent that takes over.", required=True),
            option("model", "MODEL", "Its model."),
            option(
                "permission",
                "MODE",
                "What it may do unasked. By default, no more than the first agent.",
                choices=PERMISSIONS,
            ),
            option("name", "NAME", "A name for the new session."),
            flag("edit", "Edit the brief in $EDITOR first. An empty one calls the handoff off."),
            option("brief", "TEXT", "Your own brief. `-` reads it from standard input."),
            flag("dry_run", "Print the brief, and move nothing."),
        ),
        palette=False,
    ),
)
