import pytest

from termdeck.cli.parser import run
from termdeck.commands.registry import Registry
from termdeck.core.errors import UsageError


def test_the_help_has_every_command_under_a_heading(capsys):
    assert run(["help"]) == 0
    lines = capsys.readouterr().out.splitlines()
    words = {one.name.split()[0] for one in Registry().commands.values() if not one.hidden}
    assert words <= {line.split()[0] for line in lines if line.startswith("  ")}
    assert "Sessions:" in lines
    assert "More:" not in lines, "give the new command a place in cli/overview.py"


def test_every_listing_takes_json():
    for command in Registry().commands.values():
        if not command.hidden and (command.help.startswith("List ") or command.columns):
            assert command.json, command.name


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("list", "did you mean `ls`?"),
        ("stop", "did you mean `server stop` or `service stop`?"),
        ("plan ls", "did you mean `plan list`?"),
        ("plan rnu", "did you mean `plan run`? `termdeck plan --help`"),
        ("new --permissions", "; did you mean `--permission`? see `termdeck new --help`"),
        ("new --tad", "; did you mean `--tab`? see `termdeck new --help`"),
        ("zzz", "`zzz`; `termdeck --help` lists them"),
        ("new vim -u NONE", "put `--` before"),
    ],
)
def test_a_slip_is_answered_with_what_was_probably_meant(typed, told):
    with pytest.raises(UsageError) as raised:
        run(typed.split())
    assert told in str(raised.value)
