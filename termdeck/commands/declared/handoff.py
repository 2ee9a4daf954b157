from termdeck.commands.declaration import SESSION, Command, flag, option
from termdeck.core.permissions import PERMISSIONS

COMMANDS = (
    Command(
        "handoff",
        "Hand a session's work over to another agent in the same folder, and print the "
        "new session's id.",
        (
            SESSION,
            option("agent", "AGENT", "The agent that takes over.", required=True),
            option("model", "MODEL", "The agent's model."),
            option(
                "permission",
                "MODE",
                "What the new agent may do without asking. By default it may do no more than "
                "the first.",
                choices=PERMISSIONS,
            ),
            option("name", "NAME", "A name for the new session."),
            flag(
                "edit",
                "First open the brief, which tells the new agent what has happened, in $EDITOR."
                " An empty brief cancels the handoff.",
            ),
            option(
                "brief", "TEXT", "Use this text as the brief. `-` reads it from standard input."
            ),
            flag("dry_run", "Only print the brief."),
        ),
        palette=False,
        examples=("handoff api --agent codex",),
    ),
)
