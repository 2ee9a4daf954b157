"""Which generated pages there are."""

from pathlib import Path

from termdeck.cli.manual import content
from termdeck.cli.manual.abilities import with_abilities
from termdeck.cli.manual.content import Topic
from termdeck.cli.manual.formats import man, markdown

_CHECKOUT = Path(__file__).parents[3]
_COMMANDS = (
    "Plain `termdeck` opens the deck. A command that needs the server starts it. An error is one "
    "line on stderr; exit 1 is failure, 2 is bad usage (64 for ralph) and 124 is a timeout. Every "
    "pane has its session's id in `TERMDECK_SESSION`. `--on MACHINE`, or a name such as "
    "`MACHINE/SESSION`, runs a command on another machine, in its checkout of the current project "
    "or in the folder of `--cwd DIR`. These take no `--on`: "
    f"`{'`, `'.join(content.local_commands())}`."
)
_KEYS = (
    'Rebind an action in its table of the config file, as in `zoom = ["z", "f11"]` under '
    '`[keys.deck]`; `[]` unbinds it. Set the prefix with `prefix = "ctrl+a"` under `[keys]`.'
)
_SETTINGS = (
    "The config file is `~/.config/termdeck/config.toml`, and is optional. "
    "`termdeck server reload` reads it again; when it is wrong, the old settings stay."
)
_FILES = [
    ("~/.config/termdeck/", "`config.toml`, and your own themes in `themes/`."),
    ("~/.local/share/termdeck/", "The databases, output logs, checkpoints, runs and sockets."),
    ("~/.local/state/termdeck/", "The logs of the server and the keeper."),
]


def _paragraph(text: str) -> list[Topic]:
    return [Topic("", text, [])]


def pages() -> dict[str, str]:
    """Each page's text, by its path in the repository."""
    return {
        "docs/agents.md": with_abilities((_CHECKOUT / "docs/agents.md").read_text("utf-8")),
        "docs/commands.md": markdown("Commands", _COMMANDS, content.commands()),
        "docs/keys.md": markdown("Keys", _KEYS, content.keys()),
        "docs/settings.md": markdown("Settings", _SETTINGS, content.settings()),
        "man/termdeck.1": man(
            "termdeck",
            1,
            "a terminal multiplexer for people who run many coding agents at once",
            {
                "Synopsis": _paragraph("`termdeck` [COMMAND] [OPTIONS]"),
                "Description": _paragraph(_COMMANDS),
                "Commands": content.commands(),
                "Keys": [next(content.keys())],
                "Files": [Topic("", "The XDG variables move these folders.", _FILES)],
                "See also": _paragraph("`termdeck-config`(5)"),
            },
        ),
        "man/termdeck-config.5": man(
            "termdeck-config",
            5,
            "the settings, keys and themes of termdeck",
            {
                "Description": _paragraph(_SETTINGS),
                "Settings": content.settings(),
                "Keys": [*_paragraph(_KEYS), *content.keys()],
                "See also": _paragraph("`termdeck`(1)"),
            },
        ),
    }
