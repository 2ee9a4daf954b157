"""What is read without click is read as click reads it."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.cli import parser
from termdeck.cli.plain_words import read_plainly
from termdeck.commands.registry import Registry

REGISTRY = Registry()
COMMANDS = [one for one in REGISTRY.commands.values() if not one.own_parser]
VALUES = ["a", "", "3", " 4", "1.5", "1_0", "lab/3", "a=b", "-", "-1", "--", "-h", "IDLE", "é"]


def read_by_click(words):
    with mock.patch.object(parser, "invoke", return_value=0) as invoke:
        parser.run(words)
    _, command, arguments, layers = invoke.call_args.args
    assert not layers
    own = {"json", *(one.name for one in command.params)}
    assert all(arguments[name] is None for name in arguments.keys() - own)
    return command, {name: one for name, one in arguments.items() if name in own}


@st.composite
def lines(draw):
    command = draw(st.sampled_from(COMMANDS))
    pieces = [[word] for word in (*VALUES, "--json", "--help", "--on=lab", "--nothing")]
    for param in command.params:
        name = "--" + param.name.replace("_", "-")
        pieces += [[name], [name[:-1]], *([one] for one in param.choices)]
        for value in (*param.choices, *VALUES):
            pieces += [[name, value], [f"{name}={value}"]]
    words = least_line(command) if draw(st.booleans()) else command.name.split()
    return words + [
        one for piece in draw(st.lists(st.sampled_from(pieces), max_size=4)) for one in piece
    ]


def least_line(command):
    words = command.name.split()
    for param in (one for one in command.params if one.required):
        words += [] if param.positional else ["--" + param.name.replace("_", "-")]
        words.append(param.choices[0] if param.choices else "7")
    return words


@pytest.mark.fuzz
@settings(max_examples=10 * settings().max_examples)
@given(lines())
def test_a_line_that_is_read_plainly_means_the_same_to_click(words):
    if plain := read_plainly(REGISTRY, words):
        assert repr(sorted(plain[1].items())) == repr(sorted(read_by_click(words)[1].items()))


def test_each_command_is_found_as_click_finds_it():
    unread = set()
    for command in COMMANDS:
        if plain := read_plainly(Registry(), least_line(command)):
            assert plain == read_by_click(least_line(command))
        else:
            unread.add(command.name)
    assert not unread


@pytest.mark.parametrize(
    "line",
    ["ls --help", "ls extra", "ls --all=1", "ls --set a=1", "-C f ls", "send", "wait a --state"],
)
def test_help_mistakes_and_settings_are_left_to_click(line):
    assert read_plainly(REGISTRY, line.split()) is None
