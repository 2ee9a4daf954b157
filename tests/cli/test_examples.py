"""The manual's examples name commands, flags and settings that exist."""

import re
from pathlib import Path

import click
import pytest

from termdeck.cli.fronts.ralph_sessions import SESSIONS
from termdeck.cli.parser import root
from termdeck.config.files import build_text
from termdeck.config.settings import load_settings
from termdeck.config.themes import load_theme
from termdeck.layouts.file import SavedLayout
from termdeck.plans.parsing.overrides import read_overrides
from termdeck.ralph.settings import workspace_settings

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, languages):
    return re.findall(rf"(?ms)^```(?:{languages})\n(.*?)^```", page.read_text("utf-8"))


def command_lines(page):
    inline = re.findall(r"`(termdeck [^`]+)`", page.read_text("utf-8"))
    typed = re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)", "".join(blocks(page, "console")))
    for text in [*blocks(page, "sh"), *typed, *inline]:
        text = re.sub(r"""'[^'\n]*'|"[^"\n]*"|\s#.*""", "", text.replace("\\\n", " "))
        yield from re.findall(r"(?:^|[ (])termdeck ([^\n|;&)]*)", text)


def unknown_flags(line):
    words = line.partition(" -- ")[0].split()
    context = click.Context(root(), info_name="termdeck")
    known = {"--help"}
    while True:
        command = context.command
        known |= {name for param in command.params for name in param.opts}
        if words[:1] == ["sessions"] and command.name == "ralph":
            inner = SESSIONS
        elif isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            inner = command.get_command(context, words[0])
        else:
            return set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) - known
        context, words = click.Context(inner, context, words[0]), words[1:]


def test_commands_and_flags_exist():
    lines = [(page.name, line) for page in PAGES for line in command_lines(page)]
    assert len(lines) > 50
    assert [(name, line) for name, line in lines if unknown_flags(line)] == []
    assert unknown_flags("plan run PLAN.md --jbos 2") == {"--jbos"}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.stem
)
def test_settings_load(paths, page, tmp_path, monkeypatch):
    """Each reader refuses a key or a value that it does not know."""
    monkeypatch.setenv("HOME", str(tmp_path))
    paths.user_themes.mkdir(parents=True)
    layout = tmp_path / "up.toml"
    readers = {
        "[colours]": (paths.user_themes / "mine.toml", lambda: load_theme(paths, "mine")),
        "[[tabs]]": (layout, lambda: build_text(SavedLayout, layout.read_text())),
    }
    usual = {
        "ralph": (tmp_path / ".ralph.toml", lambda: workspace_settings(paths, tmp_path)),
        "plan-files": (tmp_path / "plan.toml", lambda: read_overrides(tmp_path / "plan.toml")),
    }.get(page.stem, (paths.config_file, lambda: load_settings(paths, {})))
    for text in blocks(page, "toml"):
        file, load = next((one for table, one in readers.items() if table in text), usual)
        file.write_text(text)
        assert load()
