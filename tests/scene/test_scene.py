"""The views in the scene of 20 sessions, from a wide screen to a phone's."""

import re

import pytest

from tests.harness.waiting import until
from tests.scene.cast import stage

pytestmark = pytest.mark.slow

WIDE, USUAL, PHONE = (200, 50), (80, 24), (40, 20)


def pending(termdeck):
    return {one["label"] for one in termdeck.call("signals", pending=True)}


def row_with(console, text):
    console.see(text)
    return next(row for row in console.rows if text in row)


def leave(console):
    console.press("esc")
    console.until(lambda: console.rows[-1].startswith(" ^Space"))


@pytest.mark.parametrize("size", [WIDE, USUAL, PHONE])
def test_the_last_request_is_understood_and_answered_in_three_keys(termdeck, size):
    stage(termdeck)
    termdeck.run("config", "set", "inbox.settle_seconds", "0")
    before = pending(termdeck)
    console = termdeck.attach(size=size)
    console.prefix("a")
    console.see("Inbox")
    key = row_with(console, "▲ Escape the titles").split()[0]
    console.type(key)
    console.see("blog ⎇ main", "You asked", "Titles are escaped.", "$ rm -rf build")
    if size == WIDE:
        assert "shop ⎇ main" in row_with(console, "▲ Add a nullable coupon column to orders")
    console.type("y")
    until(lambda: before - pending(termdeck) == {"Escape the titles in the feed"})


def test_at_80_columns_labels_keys_and_figures_all_have_room(termdeck):
    stage(termdeck)
    console = termdeck.attach(size=USUAL)
    console.see("╭ Add a nullable c", "a inbox", "▲4 ✗2 ◷1 !1 ‖1")
    assert re.search(r"SIGNALS +▲4", console.text)
    assert re.search(r" \+\d› ", console.rows[0])  # A bare count would read as a tab's number.
    console.prefix("O")
    console.see("Overview")
    assert "exit 1" in row_with(console, "✗ shop ")
    console.type("/spelling\r")
    console.see("Fix the spelling in every post · fake", "finished · +1 −1")
    console.type("d")
    console.see("file 2 of 2", "by Fix the spelling in every post", "We receive")
    console.press("esc")
    console.see("Overview", "Fix the spelling in every post · fake")
    console.press("esc")
    console.see("Escape the titles")
    leave(console)
    console.prefix("U")
    console.see("PROJECT", "TOKENS")
    console.until(lambda: row_with(console, "▲ Escape the titles").rstrip().endswith(" <$0.01"))
    leave(console)
    console.prefix("j")
    console.see("shop ⎇ round", "lab ⎇ main")
    assert console.find("shop ⎇ round")[0] == console.find("lab ⎇ main")[0]


def test_on_a_phone_each_list_keeps_what_matters(termdeck):
    stage(termdeck)
    termdeck.call("focus", session="fake-4")
    console = termdeck.attach(size=PHONE)
    for keys, texts in {
        "U": ("MEMORY", "COST", "<$0.01"),
        "?": ("Show all agents in one table",),
        "e": ("Files  shop · removing-a-missing-item",),
        "u": ("Checkpoints  shop · ", " 2  Removing a missing it"),
        "g\t": ("Git  shop  termdeck/", "Add tests/test_totals.p"),
        "B": ("Worktrees  Remotes",),
        "W": ("▲4 ✗2 ◷1 !1 ‖1 ✓",),
        "/cart": ("^T date", "  shop "),
    }.items():
        console.prefix(keys[0])
        console.type(keys[1:])
        console.see(*texts)
        leave(console)
    console.prefix("M")
    console.see("shop/cart.py")
    console.type("m")
    console.see("Message", "sessions close.")


def test_a_panel_that_is_used_gets_rows_while_every_request_keeps_one(termdeck):
    stage(termdeck)
    console = termdeck.attach(size=USUAL)

    def rows_between(first, last):
        side = "\n".join(row[:26] for row in console.rows)
        return side.partition(first)[2].partition(last)[0].split("\n")[1:-1]

    def shows(least_sessions):
        requests = sum("▲" in row for row in rows_between("SIGNALS", "SESSIONS"))
        return requests == 4 and len(rows_between("SESSIONS", "TRANSCRIPTS")) >= least_sessions

    console.see("SESSIONS")
    console.prefix("s")
    console.press("down", "down")
    console.see("1-2 choose")
    console.press("tab")
    console.until(lambda: shows(9))
    console.see("▌● Round totals", "r rename")
    leave(console)
    console.until(lambda: not shows(3))
    console.click(*console.find("SESSIONS"))
    console.until(lambda: shows(4))


def test_beside_its_preview_the_overview_still_has_room_for_the_task(termdeck):
    stage(termdeck)
    console = termdeck.attach(size=(120, 30))
    console.see("a inbox", "4 waiting")
    console.prefix("O")
    console.see("Overview", "Find out why the build is", "Escape the titles in the")
