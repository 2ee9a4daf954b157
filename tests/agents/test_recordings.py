"""Every marker in the recordings of the real agents, with and without their own reports."""

import json
from pathlib import Path

import pytest

from termdeck.agents.catalogue import Profiles, load_profiles
from termdeck.agents.prompt_line import waits_at_prompt
from termdeck.agents.verdict import judge, leading_report
from termdeck.agents.view import view_of
from termdeck.config.settings import load_settings
from termdeck.terminal.effects import ProgramReport, Title
from termdeck.terminal.emulator import Terminal

RECORDINGS = Path(__file__).parents[1] / "data" / "recordings"
EXPECTED = {
    "trust-dialog": ("blocked", "approval"),
    "hooks-dialog": ("blocked", "question"),
    "approval": ("blocked", "approval"),
    "question": ("blocked", "question"),
    "question-while-working": ("working", "question"),
    "working": ("working", None),
    "retrying": ("working", None),
    "error": ("error", None),
    "ready": ("idle", None),
    "idle-after-turn": ("idle", None),
    "idle-after-deny": ("idle", None),
    "idle-after-interrupt": ("idle", None),
    # The end of a program is known from its process. What it leaves must not look alive.
    "exited": ("unknown", None),
}


def moments(name):
    """Each marker, with the screen and the report at that moment."""
    header, *events = map(json.loads, (RECORDINGS / f"{name}.cast").read_text().splitlines())
    terminal, reports, title = Terminal(header["width"], header["height"]), {}, ""
    for _, kind, data in events:
        for effect in terminal.feed(data.encode()) if kind == "o" else ():
            if isinstance(effect, Title):
                title = effect.text
            elif isinstance(effect, ProgramReport):
                reports[effect.id] = effect
        if kind == "m":
            yield data, view_of(terminal, title), leading_report(reports)


def verdicts(paths, name):
    """Each marker, with the verdict from all evidence and that from the screen alone."""
    profile = load_profiles(load_settings(paths))[name.partition("-")[0]]
    for marker, view, report in moments(name):
        yield marker, judge(profile, view, report), judge(profile, view, None)


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDINGS.glob("*.cast")))
def test_every_marker(paths, name):
    for marker, *both in verdicts(paths, name):
        for verdict in both:
            kind = verdict.dialog and verdict.dialog.request.kind
            assert (verdict.state, kind) == EXPECTED[marker], (marker, verdict)
            if marker in ("ready", "idle-after-turn"):
                assert verdict.draft == ""


@pytest.mark.parametrize("agent", ["claude", "codex", "opencode"])
def test_what_the_dialogs_ask(paths, agent):
    def asked(recording):
        found = verdicts(paths, f"{agent}-{recording}")
        return [verdict.dialog.request for _, _, verdict in found if verdict.dialog]

    commands = asked("shell-approval")
    assert [one.command for one in commands] == ["touch notes.txt && sleep 4", "rm notes.txt"]
    assert all(one.complete and one.always and "auto mode" not in one.always for one in commands)
    (edit,) = asked("edit-approval")
    assert [Path(path).name for path in edit.paths] == ["hello.py"]
    assert 'print("hello")' in edit.detail
    (question,) = asked("question")
    assert question.text == "Which database should the project use?"
    assert question.choices == ("SQLite", "Postgres")


@pytest.mark.parametrize("name", sorted(path.stem for path in RECORDINGS.glob("*.cast")))
def test_with_only_its_program_no_dialog_passes_for_a_prompt(name):
    profile = Profiles({"plain": {"program": "plain"}})["plain"]
    for marker, view, _ in moments(name):
        if EXPECTED[marker][0] == "blocked":
            seen = judge(profile, view, None)
            assert seen.source == "screen" or not waits_at_prompt(view), marker
            assert seen.state in ("blocked", "unknown"), marker
