"""Which generated pages there are."""

from pathlib import Path

from termdeck.cli.manual import commands, json_fields, keys, settings
from termdeck.cli.manual.abilities import with_abilities
from termdeck.cli.manual.content import Chapter, Topic
from termdeck.cli.manual.formats import man, markdown

_CHECKOUT = Path(__file__).parents[3]
_FILES = Topic(
    text="The XDG variables move these folders.",
    rows=[
        ("`~/.config/termdeck/`", "`config.toml`, and your own themes in `themes/`."),
        (
            "`~/.local/share/termdeck/`",
            "The databases, output logs, checkpoints, runs and sockets.",
        ),
        ("`~/.local/state/termdeck/`", "The logs of the server and the keeper."),
    ],
)


def _paragraph(title: str, text: str) -> Chapter:
    return Chapter(title, [Topic(text=text)])


def _read(path: str) -> str:
    return (_CHECKOUT / path).read_text("utf-8")


def pages() -> dict[str, str]:
    """Each page's text, by its path in the repository."""
    fields = json_fields.chapter(_read("tests/data/contract.txt"))
    all_commands = [commands.shared(), *commands.chapters(), fields]
    all_keys, all_settings = list(keys.chapters()), list(settings.chapters())
    return {
        "docs/agents.md": with_abilities(_read("docs/agents.md")),
        "docs/commands.md": markdown(
            "Commands", [commands.opening(), commands.index(), *all_commands]
        ),
        "docs/keys.md": markdown("Keys", [keys.opening(), keys.index(), *all_keys]),
        "docs/settings.md": markdown(
            "Settings", [settings.opening(), settings.index(), *all_settings]
        ),
        "man/termdeck.1": man(
            "termdeck",
            1,
            "a terminal multiplexer for people who run many coding agents at once",
            [
                _paragraph("Synopsis", "`termdeck` [COMMAND] [OPTIONS]"),
                commands.opening(),
                *all_commands,
                Chapter("Keys", keys.opening().topics),
                keys.after_prefix(),
                Chapter("Files", [_FILES]),
                _paragraph("See also", "`termdeck-config`(5)"),
            ],
        ),
        "man/termdeck-config.5": man(
            "termdeck-config",
            5,
            "the settings, keys and themes of termdeck",
            [
                settings.opening(),
                *all_settings,
                Chapter("Keys", keys.opening().topics),
                *all_keys,
                _paragraph("See also", "`termdeck`(1)"),
            ],
        ),
    }
