"""What tmux users expect of panes, beyond moving and sizing them."""

from termdeck.commands.declaration import Command, argument, option

_TAB = option("tab", "N", "The tab's number; the current one by default.", "int")

COMMANDS = (
    Command(
        "tab sync",
        "Have what you type in a tab go to all of its panes, or stop that. Prints `on` or `off`.",
        (
            argument(
                "how", "The opposite of now by default.", required=False, choices=("on", "off")
            ),
            _TAB,
        ),
        palette=False,
    ),
    Command(
        "tab rotate", "Move each pane of a tab to the place before it.", (_TAB,), palette=False
    ),
    Command(
        "pane clear",
        "Empty a pane's scrollback. Its transcript stays.",
        (option("session", "SESSION", "The pane; the focused one by default."),),
        palette=False,
    ),
)
