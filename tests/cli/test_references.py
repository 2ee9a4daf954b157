"""The examples and keys of the generated references are ones that termdeck takes."""

import shlex
from itertools import takewhile

import click
import pytest

from termdeck.cli.fronts.ralph_sessions import SESSIONS
from termdeck.cli.manual import commands, keys
from termdeck.cli.parser import root, run
from termdeck.commands.registry import Registry
from termdeck.config.keymap import default_modes
from termdeck.core.keys import normalise_key


def parsed(line):
    """The name of the command that the real parser takes a line for. Nothing is run."""
    words = list(takewhile(lambda word: word not in ("<", ">"), shlex.split(line)))
    parser, name = root(), []
    while isinstance(parser, click.Group) or words[:1] == ["sessions"]:
        name.append(word := words.pop(0))
        is_group = isinstance(parser, click.Group)
        parser = parser.get_command(click.Context(parser), word) if is_group else SESSIONS
    parser.make_context(name[-1], words)
    return " ".join(name)


def test_every_command_has_an_example_that_parses():
    topics = [topic for chapter in commands.chapters() for topic in chapter.topics]
    shown = {one.name for one in Registry().commands.values() if not one.hidden}
    assert shown < {topic.title for topic in topics}
    for topic in topics:
        lines = [line.removeprefix("termdeck ") for line in topic.example.splitlines()]
        assert set(map(parsed, lines)) == {topic.title}, f"give `{topic.title}` its `examples`"
    for wrong in ("rename api", "plan run --jobs many", "tab sync maybe", "ls --every"):
        with pytest.raises(click.UsageError):
            parsed(wrong)


@pytest.mark.parametrize("name", ["plan run", "ralph"])
def test_the_help_shows_each_example_on_one_line(name, capsys):
    assert run([*name.split(), "--help"]) == 0
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    examples = [f"termdeck {one}" for one in Registry()[name].examples]
    assert lines[lines.index("Examples:") + 1 :][: len(examples)] == examples


def test_a_key_can_be_copied_from_the_reference_into_the_config():
    bound = {key for mode in default_modes().values() for one in mode.bindings for key in one.keys}
    assert {normalise_key(keys.written(key)) for key in bound} == bound
    assert [*map(keys.written, ("ctrl+space", "ctrl+z", "alt+f", "N"))] == [
        *("Ctrl+Space", "Ctrl+Z", "Alt+f", "N")
    ]
