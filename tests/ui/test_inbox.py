import time

import pytest

from termdeck.terminal.effects import Bell, Notice
from termdeck.ui.settling import SETTLE_SECONDS
from tests.harness.agents import await_request, install_fake, start_agent, submit


@pytest.fixture
def deck(termdeck):
    """Two agents in a hidden tab, and a client that is typing in a shell."""
    install_fake(termdeck)
    for name in ("one", "two"):
        start_agent(termdeck, "fake", name=name)
    termdeck.new(tab=True)
    console = termdeck.attach()
    console.see("┏ shell")
    return console


def ask(termdeck, name, prompt):
    session = termdeck.session(name)["id"]
    submit(termdeck, session, prompt)
    return await_request(termdeck, session)


def read(console, *texts):
    """See something, and take as long over it as the deck expects of a person."""
    console.see(*texts)
    seen = time.monotonic()
    console.until(lambda: time.monotonic() - seen > SETTLE_SECONDS + 0.1)


def decisions(termdeck):
    return [
        one["decision"]
        for one in termdeck.call("signals")
        if one["kind"] in ("approval", "question")
    ]


def test_requests_are_answered_in_the_sidebar_and_typing_goes_on(termdeck, deck):
    ask(termdeck, "one", "RUN: touch first")
    ask(termdeck, "two", "RUN: touch second")
    read(deck, "touch first", "touch second", "2 waiting", "1 two ▲")
    notices = [effect.text for effect in deck.effects if isinstance(effect, Notice)]
    assert [("one needs approval" in n, "two needs approval" in n) for n in notices] == [
        (True, False),
        (False, True),
    ]
    assert Bell() in deck.effects

    deck.prefix("s", "y")
    deck.lose("touch first")
    read(deck, "y once")
    deck.type("n")
    deck.see("^Space then")
    deck.until(lambda: (termdeck.folder / "first").exists())
    deck.type("echo $(ls)!\r")
    deck.see("first!")
    assert decisions(termdeck) == ["approved", "denied"]


def test_the_inbox_shows_all_of_a_request_and_returns(termdeck, deck):
    long = "touch " + " ".join(f"file-{number}" for number in range(30))
    ask(termdeck, "two", f"RUN: {long}")
    ask(termdeck, "one", "ASK")
    read(deck, "more in the inbox")
    deck.prefix("s", "y")  # The sidebar cannot show it whole, so this opens the inbox.
    read(deck, "Inbox", "file-29", "always covers")
    assert decisions(termdeck) == ["", ""]
    deck.type("a")
    read(deck, "2  Postgres")
    deck.type("2")
    deck.see("┏ shell")
    assert decisions(termdeck) == ["approved-always", "answered"]
    termdeck.see("one", "Postgres")

    ask(termdeck, "one", "ASK")
    deck.prefix("a")
    read(deck, "Inbox", "SQLite")
    deck.type("iOracle\r")
    termdeck.see("one", "Oracle")
    deck.see("┏ shell")
    deck.prefix("w")
    deck.see("┏ two")


def test_keys_that_are_already_coming_do_not_answer_a_new_request(termdeck, deck):
    deck.prefix("a")
    deck.see("nothing waits")
    submit(termdeck, "one", "RUN: touch unseen")
    deck.until(
        lambda: deck.type("y") or "only just appeared" in deck.text or any(decisions(termdeck))
    )
    (signal,) = [one for one in termdeck.call("signals") if one["kind"] == "approval"]
    assert signal["pending"] or signal["decided_at"] - signal["created_at"] >= SETTLE_SECONDS


def test_the_composer_sends_queues_and_keeps_its_draft(termdeck, deck):
    deck.prefix("i")
    deck.type("HOLD: go")
    deck.press("ctrl+t")
    deck.type("every\r")
    deck.press("enter")
    for name in ("one", "two"):
        termdeck.await_state(name, "working")
    deck.see("submitted to")

    for text in ("SAY: dropped", "SAY: kept"):
        deck.prefix("i")
        deck.type(f"{text}\r")
        deck.until(lambda: text in [one["text"] for one in termdeck.call("queue list")])  # noqa: B023
    deck.prefix("Q", "x")
    deck.lose("SAY: dropped")
    deck.press("down", "enter")
    deck.type(" and edited\r")
    deck.until(
        lambda: [one["text"] for one in termdeck.call("queue list")] == ["SAY: kept and edited"]
    )

    deck.prefix("i")
    deck.type("half a thought")
    deck.press("up")
    deck.see("SAY: kept")
    deck.press("esc")
    termdeck.run("server", "restart")
    (termdeck.folder / "go").touch()
    termdeck.see("two", "kept and edited")
    console = termdeck.attach(env={"EDITOR": "sed -i.old s/half/whole/", "VISUAL": ""})
    console.prefix("i")
    console.see("half a thought")
    console.press("ctrl+g")
    console.see("whole a thought")
