"""From evidence to a state and a request, with no program and no clock."""

from dataclasses import replace

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.channel import ChannelState, Offer
from termdeck.agents.request import Request
from termdeck.agents.verdict import judge
from termdeck.agents.view import view_of
from termdeck.config.settings import load_settings
from termdeck.core.session import State
from termdeck.core.signal import SignalKind
from termdeck.terminal.effects import ProgramReport
from termdeck.terminal.emulator import Terminal
from termdeck.watch.decide import decide
from termdeck.watch.decide_request import decide_questions
from termdeck.watch.evidence import Doubts, RequestStep, Sighting, WatchEvidence
from termdeck.watch.pairing import Pairing, pair_offers

NOW = 1000.0
PROFILE = r"""
[agents.toy]
program = "toy"
prompt = ["--interactive", "--", "{prompt}"]
resume = ["--resume", "{conversation}"]
conversation_title = '^toy (?P<name>.+)'
reading_columns = 300
cut = 'more lines'
box.pattern = '^---\n>(?P<draft>.*)\n---$'
box.margin = ' '
box.placeholder = 'Ask anything'
states = [{ state = "working", pattern = '^working' }]

[[agents.toy.dialogs]]
name = "command"
pattern = '^Run (?P<command>.+)\?\n(?:more lines\n)?'
approve.keys = ["y"]

[[agents.toy.dialogs]]
name = "announced"
kind = "question"
pattern = '^(?P<count>\d) (?P<text>questions)'
blocking = false

[agents.reporter]
program = "toy"
prompt = ["--", "{prompt}"]
box.pattern = '^---\n>(?P<draft>.*)\n---$'
reports_done = true
"""
BOX, BLANK_BOX, MENU = "---\n> \n---", "---\n> Ask anything\n---", "Pick a model"
DIALOG, CUT_DIALOG, YES_NO = "Run make?", "Run ma?\nmore lines", "Go on? [y/N] "
IDLE, WORKING = ProgramReport("idle"), ProgramReport("working")
BLOCKED = ProgramReport("blocked", kind="permission", message="May I?")
CONNECTED = ChannelState(connected=True)
KEEP, CLEAR, POST = RequestStep.KEEP, RequestStep.CLEAR, RequestStep.POST
WAIT = None


@pytest.fixture
def evidence(termdeck, paths):
    """Of a program that has long been quiet and untouched, but for what a case says."""
    termdeck.configure(PROFILE)
    profiles = load_profiles(load_settings(paths))

    def make(screen, agent="toy", logs="none", **facts):
        profile = replace(profiles[agent], logs_requests=logs)
        usual = {"now": NOW, "began_at": 1, "last_input": 1, "last_output": 1, "title": ""}
        facts = usual | {"state": State.WORKING, "size": (120, 40)} | facts
        terminal = Terminal(*facts["size"], 0)
        back_in_box = "\x1b[A\x1b[3G" if screen.endswith("---") else ""
        terminal.feed((screen.replace("\n", "\r\n") + back_in_box).encode())
        view = view_of(terminal, facts["title"])
        seen = judge(profile, view, facts.get("report"))
        return WatchEvidence(profile=profile, seen=seen, text=view.text, **facts)

    return make


def state_of(conclusion):
    return WAIT if conclusion.too_early else conclusion.verdict.state


def later(facts, seconds):
    """The same evidence at the next look, with what this one concluded."""
    last = decide(facts)
    return replace(facts, now=facts.now + seconds, doubts=last.doubts, noticed=last.sighting)


RESUMED = {"state": State.STARTING, "arguments": ("toy", "--resume", "a")}
PROMPTED = {
    "state": State.STARTING,
    "arguments": ("toy", "--interactive", "--", "hi"),
    "report": IDLE,
}
SHELL = {"agent": "shell", "is_shell": True}


@pytest.mark.parametrize(
    ("screen", "facts", "seconds", "first", "then"),
    [
        ("$ ", SHELL, 0, "idle", "idle"),
        ("$ ", SHELL | {"has_job": True}, 0, "working", "working"),
        ("", {"agent": "shell"}, 0, "working", "working"),
        (YES_NO, SHELL, 0, "blocked", "blocked"),
        (YES_NO, SHELL | {"mid_line": True}, 0, "idle", "idle"),
        (YES_NO, SHELL | {"mid_line": True, "has_job": True}, 0, "blocked", "blocked"),
        (BOX, {}, 0, "idle", "idle"),
        (BOX, {"waits_on_offer": True}, 0, "blocked", "blocked"),
        # Only the screen says that the turn is over, or it says nothing known.
        (BOX, {"in_turn": True}, 0.3, WAIT, WAIT),
        (BOX, {"in_turn": True}, 0.5, WAIT, "idle"),
        (BOX, {"in_turn": True, "report": IDLE}, 0, "idle", "idle"),
        (MENU, {}, 0.5, WAIT, "unknown"),
        (MENU, {"state": State.UNKNOWN}, 0, "unknown", "unknown"),
        # A dialog is still drawn after its wait was reported over.
        (DIALOG, {"report": IDLE, "released_at": NOW}, 2.9, WAIT, WAIT),
        (DIALOG, {"report": IDLE, "released_at": NOW}, 3.1, WAIT, "blocked"),
        # An agent starts.
        ("", {"state": State.STARTING, "began_at": NOW}, 19, WAIT, WAIT),
        ("", {"state": State.STARTING, "began_at": NOW - 21}, 0.5, WAIT, "unknown"),
        (MENU, {"state": State.STARTING, "began_at": NOW}, 0.5, WAIT, "unknown"),
        (MENU, {"state": State.STARTING, "began_at": NOW, "last_output": NOW}, 1, WAIT, WAIT),
        # It was told to resume a conversation.
        (BOX, RESUMED | {"title": "toy shop"}, 0, "idle", "idle"),
        (BOX, RESUMED | {"state": State.WORKING}, 0, "idle", "idle"),
        (BOX, RESUMED | {"arguments": ("toy",)}, 0, "idle", "idle"),
        (BOX, RESUMED, 4.9, WAIT, WAIT),
        (BOX, RESUMED, 5.1, WAIT, "idle"),
        (BLANK_BOX, RESUMED, 29, WAIT, WAIT),
        (BLANK_BOX, RESUMED, 31, WAIT, "idle"),
        (BOX, RESUMED | {"state": State.UNKNOWN, "doubts": Doubts(True)}, 6, WAIT, "idle"),
        # It was given a first prompt, and reports `idle` before that turn begins.
        (BLANK_BOX, PROMPTED, 4.9, WAIT, WAIT),
        (BLANK_BOX, PROMPTED, 5.1, WAIT, "idle"),
        (BOX, PROMPTED | {"state": State.BLOCKED, "doubts": Doubts(True)}, 1, WAIT, WAIT),
        (BOX, PROMPTED | {"report": None}, 0, "idle", "idle"),
        (BOX, PROMPTED | {"report": None, "agent": "reporter"}, 1, WAIT, WAIT),
        (BOX, PROMPTED | {"report": WORKING}, 0, "working", "working"),
        (BOX, PROMPTED | {"report": ProgramReport("done")}, 0, "idle", "idle"),
        (BOX, PROMPTED | {"state": State.WORKING}, 0, "idle", "idle"),
        (BOX, PROMPTED | {"arguments": ("toy", "--interactive")}, 0, "idle", "idle"),
    ],
)
def test_the_state_at_once_and_some_seconds_later(evidence, screen, facts, seconds, first, then):
    facts = evidence(screen, **facts)
    conclusions = decide(facts), decide(later(facts, seconds))
    assert tuple(map(state_of, conclusions)) == (first, then)
    assert all(one.look_again for one in conclusions if one.too_early)


IN_TURN = {"in_turn": True}
SUBMITTED = {"prompt_submitted": True}
SEARCH = RequestStep.SEARCH_LOG


@pytest.mark.parametrize(
    ("screen", "facts", "seconds", "step", "text"),
    [
        (BOX, {}, 0, CLEAR, None),
        ("2 questions", {"report": WORKING}, 0, CLEAR, None),
        (DIALOG, {}, 0, POST, "make"),
        (DIALOG, {"waits_on_offer": True}, 9, CLEAR, None),
        # A channel may still bring it.
        (DIALOG, {"channel": CONNECTED}, 0, POST, "make"),
        (DIALOG, IN_TURN | {"channel": CONNECTED}, 1.4, POST, None),
        (DIALOG, IN_TURN | {"channel": CONNECTED}, 1.6, POST, "make"),
        (DIALOG, SUBMITTED | {"channel": CONNECTED}, 1.4, POST, None),
        (DIALOG, {"channel_always_open": True}, 1.4, POST, None),
        # The log may have it.
        (DIALOG, {"logs": "all"}, 0, POST, "make"),
        (DIALOG, IN_TURN | {"logs": "edits"}, 0, POST, "make"),
        (DIALOG, IN_TURN | {"logs": "all"}, 0.5, SEARCH, None),
        (DIALOG, IN_TURN | {"logs": "all"}, 0.7, SEARCH, "make"),
        # It says that it waits, and shows no dialog.
        (BOX, {"report": BLOCKED}, 2.4, POST, None),
        (BOX, {"report": BLOCKED}, 2.6, POST, "May I?"),
        (BOX, {"report": BLOCKED, "last_input": NOW + 2}, 2.6, POST, None),
        ("", {"agent": "shell", "report": BLOCKED}, 0.7, POST, "May I?"),
        (YES_NO, {"agent": "shell"}, 0, POST, None),
        (YES_NO, {"agent": "shell"}, 0.2, POST, "Go on? [y/N]"),
    ],
)
def test_the_request_some_seconds_after_it_showed(evidence, screen, facts, seconds, step, text):
    conclusion = decide(later(evidence(screen, **facts), seconds))
    assert (conclusion.step, conclusion.request and conclusion.request.text) == (step, text)


DRAWING = {"last_output": NOW}
PLAIN = {"agent": "shell"}


@pytest.mark.parametrize(
    ("posted", "screen", "facts", "step"),
    [
        (DIALOG, DIALOG, {}, KEEP),
        (DIALOG, DIALOG, {"releases": 1}, POST),
        (DIALOG, DIALOG, {"waits_on_offer": True}, CLEAR),
        (DIALOG, "Run rm?", {}, POST),
        (DIALOG, "Run rm?", {"answering": True}, KEEP),
        (DIALOG, BOX, {}, CLEAR),
        (DIALOG, BOX, {"report": BLOCKED}, KEEP),
        (DIALOG, BOX, DRAWING, KEEP),
        (DIALOG, BOX, DRAWING | {"doubts": Doubts(missed=2)}, CLEAR),
        (BOX, DIALOG, {"report": BLOCKED}, POST),
        (YES_NO, YES_NO, PLAIN, KEEP),
        (YES_NO, f"\n{YES_NO}", PLAIN, POST),
        (YES_NO, f"\n{YES_NO}", PLAIN | {"size": (110, 40)}, KEEP),
        (YES_NO, "done", PLAIN | DRAWING, CLEAR),
    ],
)
def test_whether_the_posted_request_still_stands(evidence, posted, screen, facts, step):
    dialog = evidence(posted, agent=facts.get("agent", "toy")).seen.dialog
    sighting = Sighting(dialog, releases=0, columns=120, shown_at=1)
    assert decide(evidence(screen, posted=sighting, **facts)).step is step


SMALL = {"size": (40, 10), "state": State.UNKNOWN}
STREAMED = {"report": IDLE, "channel": ChannelState(True, IDLE)}


@pytest.mark.parametrize(
    ("screen", "facts", "seconds", "enlarges"),
    [
        (DIALOG, SMALL, 1, False),
        (CUT_DIALOG, {}, 0, True),
        (CUT_DIALOG, {"last_input": NOW}, 0.1, False),
        (CUT_DIALOG, {"last_input": NOW}, 0.3, True),
        (MENU, {"report": BLOCKED}, 0.2, False),
        (MENU, {"report": BLOCKED}, 0.3, True),
        (BOX, {"report": BLOCKED}, 1, False),
        (MENU, {}, 1, False),
        (MENU, SMALL, 1, True),
        (MENU, SMALL | {"last_input": NOW}, 0.9, False),
        (MENU, SMALL | {"report": IDLE}, 1, False),
        (MENU, SMALL | STREAMED, 1, True),
        ("", SMALL, 1, False),
    ],
)
def test_when_the_screen_is_enlarged(evidence, screen, facts, seconds, enlarges):
    assert bool(decide(later(evidence(screen, **facts), seconds)).enlarge) == enlarges


def enlarged(facts, verdict):
    """The evidence just after the closer look that `facts` calls for has found `verdict`."""
    asked = decide(facts)
    doubts = replace(asked.doubts, closer=replace(asked.enlarge, verdict=verdict))
    return replace(facts, doubts=doubts, just_enlarged=True)


def test_what_a_larger_screen_showed_holds_until_the_wait_ends(evidence):
    facts = enlarged(evidence(CUT_DIALOG), evidence(DIALOG).seen)
    assert decide(facts).request.command == "make"
    assert decide(replace(facts, releases=1)).too_early

    facts = replace(later(facts, 60), just_enlarged=False)
    assert decide(facts).request.command == "make"
    assert decide(replace(facts, releases=1)).enlarge


def test_after_a_key_a_dialog_that_looks_the_same_is_read_again(evidence):
    facts = enlarged(evidence(CUT_DIALOG), evidence(DIALOG).seen)
    facts = replace(later(facts, 60), just_enlarged=False, last_input=NOW + 1)
    assert decide(facts).enlarge
    assert not decide(replace(facts, last_input=NOW - 1)).enlarge


def test_a_larger_screen_that_shows_nothing_is_tried_three_times(evidence):
    facts, tried_at = evidence(MENU, **SMALL), []
    for second in range(1, 30):
        facts = replace(later(facts, 1), just_enlarged=False)
        if decide(facts).enlarge:
            tried_at.append(second)
            facts = enlarged(facts, facts.seen)
    assert tried_at == [1, 5, 12]


def offer(text, in_pane=True):
    return Offer(requests=[Request(SignalKind.APPROVAL, text)], in_pane=in_pane)


MAKE, REMOVE, UNSEEN = offer("make all"), offer("rm a"), offer("ls", in_pane=False)


@pytest.mark.parametrize(
    ("last", "wait", "said", "releases", "seconds", "paired", "answered"),
    [
        (Pairing(), None, "", 0, 9, None, ()),
        (Pairing(), "first", "Bash: rm  a", 0, 0, REMOVE, ()),
        (Pairing(), "first", "ls", 0, 0, MAKE, ()),
        (Pairing("first", MAKE), "first", "rm a", 0, 9, MAKE, ()),
        (Pairing("first", MAKE), "second", "make all", 1, 0, REMOVE, (MAKE,)),
        (Pairing("first", MAKE), None, "", 1, 1, None, (MAKE,)),
        (Pairing(), None, "", 1, 1.9, None, ()),
        (Pairing(), None, "", 1, 2.1, None, (MAKE, REMOVE)),
    ],
)
def test_which_offer_a_dialog_is_about(last, wait, said, releases, seconds, paired, answered):
    arrivals = dict.fromkeys([UNSEEN, MAKE, REMOVE], (NOW, 0))
    pairing = pair_offers(last, arrivals, wait, said, releases, NOW + seconds)
    assert (pairing.offer, pairing.answered) == (paired, answered)


@pytest.mark.parametrize(
    ("screen", "waiting", "count", "dropped", "missed_for", "outcome"),
    [
        ("2 questions", False, 0, False, 0, "read"),
        ("2 questions", True, 2, False, 0, "shown"),
        ("3 questions", True, 2, False, 0, "read"),
        ("2 questions", True, 2, True, 0, "read"),
        ("working", False, 0, False, 9, "unchanged"),
        (DIALOG, True, 2, False, 9, "unchanged"),
        ("working", True, 2, False, 1.4, "missed"),
        ("working", True, 2, False, 1.6, "gone"),
        ("working", True, 2, True, 0, "gone"),
        (BOX, True, 2, False, 9, "dropped"),
        (BOX, True, 0, False, 9, "gone"),
    ],
)
def test_questions_that_do_not_block(
    evidence, screen, waiting, count, dropped, missed_for, outcome
):
    assert decide_questions(evidence(screen).seen, waiting, count, dropped, missed_for) == outcome
