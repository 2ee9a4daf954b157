import re

import pytest

from termdeck.config.sections.inbox import InboxSettings
from termdeck.terminal.effects import Bell, Notice
from tests.harness.agents import await_request, install_fake, submit
from tests.harness.hooks import Hook


def open_deck(termdeck, names, config="[inbox]\nsettle_seconds = 0"):
    """Agents in a hidden tab, and a client that is typing in a shell."""
    install_fake(termdeck, config)
    for name in names:
        termdeck.new(agent="fake", permission="ask", name=name)
    termdeck.new(tab=True)
    console = termdeck.attach()
    for name in names:
        termdeck.await_state(name, "idle")
    console.see("┏ shell")
    return console


@pytest.fixture
def deck(termdeck):
    return open_deck(termdeck, ["one"])


@pytest.fixture
def deck_of_two(termdeck):
    return open_deck(termdeck, ["one", "two"])


def ask(termdeck, name, prompt):
    session = termdeck.session(name)["id"]
    submit(termdeck, session, prompt)
    return await_request(termdeck, session)


def decisions(termdeck):
    return [
        one["decision"]
        for one in termdeck.call("signals")
        if one["kind"] in ("approval", "question")
    ]


@pytest.mark.slow
def test_requests_are_answered_in_the_sidebar_and_typing_goes_on(termdeck, deck_of_two):
    deck = deck_of_two
    ask(termdeck, "one", "RUN: touch first")
    ask(termdeck, "two", "RUN: touch second")
    deck.see("touch first", "touch second", "2 waiting", "1 shop/one ▲")
    deck.until(lambda: sum(isinstance(effect, Notice) for effect in deck.effects) >= 2)
    notices = [effect.text for effect in deck.effects if isinstance(effect, Notice)]
    assert [("one needs approval" in n, "two needs approval" in n) for n in notices] == [
        (True, False),
        (False, True),
    ]
    assert Bell() in deck.effects

    deck.prefix("s", "y")
    deck.lose("touch first")
    deck.see("y once")
    deck.type("n")
    deck.see("N new agent")
    deck.until(lambda: (termdeck.folder / "first").exists())
    deck.type("echo $(ls)!\r")
    deck.see("first!")
    assert decisions(termdeck) == ["approved", "denied"]


@pytest.mark.slow
def test_the_inbox_shows_all_of_a_request_and_returns(termdeck, deck_of_two):
    deck = deck_of_two
    long = "touch " + " ".join(f"file-{number}" for number in range(30))
    ask(termdeck, "two", f"RUN: {long}")
    ask(termdeck, "one", "ASK")
    deck.see("more in the inbox")
    deck.prefix("s", "y")  # The sidebar cannot show it whole, so this opens the inbox.
    deck.see("Inbox", "file-29", "always covers")
    assert decisions(termdeck) == ["", ""]
    deck.type("a")
    deck.see("Approve always?")
    deck.type("y")
    deck.see("2  Postgres")
    deck.type("2")
    deck.see("┏ shell")
    assert decisions(termdeck) == ["approved-always", "answered"]
    termdeck.see("one", "Postgres")

    ask(termdeck, "one", "ASK")
    deck.see("type dismiss")
    deck.prefix("a")
    deck.see("Inbox", "SQLite", "n dismiss")
    deck.type("iOracle\r")
    termdeck.see("one", "Oracle")
    deck.see("┏ shell")
    deck.prefix("w")
    deck.see("┏ two")


@pytest.mark.slow
def test_a_request_is_found_by_its_text(termdeck, deck_of_two):
    deck = deck_of_two
    ask(termdeck, "one", "RUN: touch apple")
    ask(termdeck, "two", "RUN: touch yarn")
    deck.prefix("a")
    deck.see("Inbox", "2 waiting")
    deck.type("/yarn")
    deck.see("› yarn")
    assert decisions(termdeck) == ["", ""]
    deck.type("\r")
    deck.see("You asked  RUN: touch yarn")
    deck.type("y")
    deck.until(lambda: any(decisions(termdeck)))
    assert decisions(termdeck) == ["", "approved"]


def test_the_inbox_recalls_an_answer(termdeck, deck):
    termdeck.call("answer", request=ask(termdeck, "one", "ASK")["id"], text="Oracle")
    deck.prefix("a")
    deck.see("nothing waits for you")
    deck.press("end")
    deck.see("answered by user", "answer: Oracle")


def test_keys_that_are_already_coming_do_not_answer_a_new_request(termdeck):
    deck = open_deck(termdeck, ["one"], "")
    deck.prefix("a")
    deck.see("nothing waits")
    submit(termdeck, "one", "RUN: touch unseen")
    # The key that follows a refused one counts as held, and its message takes the other's place.
    refused = re.compile("only just appeared|was held or pressed twice")
    deck.until(lambda: deck.type("y") or refused.search(deck.text) or any(decisions(termdeck)))
    (signal,) = [one for one in termdeck.call("signals") if one["kind"] == "approval"]
    settling = InboxSettings().settle_seconds
    assert settling > 0
    assert signal["pending"] or signal["decided_at"] - signal["created_at"] >= settling


@pytest.mark.slow
def test_the_composer_sends_queues_and_keeps_its_draft(termdeck, deck_of_two):
    deck = deck_of_two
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
    deck.see("Remove this prompt?")
    deck.type("y")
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


@pytest.mark.slow
def test_a_request_that_goes_by_itself_leaves_no_key_to_a_pane(termdeck, deck):
    for number, (view, key) in enumerate([("s", ""), ("a", ""), ("a", "i")], 1):
        lose_a_request(termdeck, deck, view, key, number)
        termdeck.await_state("one", "idle")


def lose_a_request(termdeck, deck, view, key, number):
    request = ask(termdeck, "one", "ASK")
    deck.prefix(view)
    deck.see("Postgres", "Esc back")
    if key:  # An answer that is begun and given up is none.
        deck.type(key)
        deck.see("Answer one: Which database")
        deck.press("esc")
        deck.lose("Answer one")
    termdeck.call("deny", request=request["id"])
    deck.until(lambda: "denied" in deck.text and "waiting" not in deck.rows[-1])
    deck.type("2")
    deck.press("esc")
    deck.see("N new agent")
    deck.type(f"echo $((40 + {number}))!\r")
    deck.see(f"4{number}!")


@pytest.mark.slow
def test_an_answer_that_comes_too_late_is_kept(termdeck, deck):
    request = ask(termdeck, "one", "ASK")
    deck.prefix("a")
    deck.see("Postgres", "Inbox")
    deck.type("ia careful answer")
    deck.see("a careful answer")
    termdeck.call("deny", request=request["id"])
    deck.press("enter")
    deck.see("nothing was sent")
    deck.press("enter")
    deck.see("┏ one")
    deck.prefix("i")
    deck.see("Prompt", "a careful answer")


@pytest.mark.slow
def test_nothing_is_approved_before_its_end_was_on_the_screen(termdeck, deck):
    ask(termdeck, "one", "RUN: touch " + " ".join(f"file-{number}" for number in range(80)))
    deck.resize_deck(80, 12)
    deck.prefix("a")
    deck.see("more below")
    deck.type("y")
    deck.see("have not seen all of it")
    assert decisions(termdeck) == [""]
    deck.press("pagedown", "pagedown", "pagedown")
    deck.see("file-79")
    deck.type("y")
    deck.until(lambda: decisions(termdeck) == ["approved"])


def test_the_sidebar_approves_only_what_it_shows_whole(termdeck, deck):
    program = termdeck.python("print('3 tables will be dropped'); input('Go on? [y/N] ')")
    await_request(termdeck, program)
    deck.see("review")
    deck.prefix("s", "y")
    deck.see("Inbox", "3 tables will be dropped")
    deck.press("esc")
    deck.lose("Inbox")
    deck.press("esc")
    termdeck.call("close", session=program)

    ask(termdeck, "one", "RUN: touch first second third fourth fifth sixth seventh eighth")
    deck.see("eighth")
    deck.resize_deck(80, 9)
    deck.prefix("s")
    deck.see("y once")
    deck.lose("eighth")
    deck.type("y")
    deck.see("Inbox")
    assert decisions(termdeck) == ["gone", ""]


def test_editing_an_earlier_prompt_keeps_the_draft(termdeck, deck):
    termdeck.call("prompt", session="one", text="SAY: old", wait=True)
    termdeck.call("focus", session="one")
    deck.see("┏ one")
    deck.prefix("i")
    deck.type("my own words")
    deck.press("up")
    deck.type(" and new\r")
    termdeck.see("one", "fake: old and new")
    deck.prefix("i")
    deck.see("│ my own words")


@pytest.mark.slow
def test_a_prompt_that_is_being_edited_waits(termdeck, deck):
    termdeck.call("prompt", session="one", text="HOLD: go")
    termdeck.call("prompt", session="one", text="SAY: wrong")
    termdeck.call("focus", session="one")
    deck.see("┏ one")
    deck.prefix("Q", "enter")
    deck.see("Edit")
    (termdeck.folder / "go").touch()
    termdeck.await_state("one", "idle")
    deck.until(lambda: "being edited" in termdeck.call("queue list")[0]["problem"])
    deck.type(" no more\r")
    termdeck.see("one", "fake: wrong no more")


@pytest.mark.slow
def test_an_editor_that_fails_is_named_and_what_it_saved_counts(termdeck, deck):
    editor = termdeck.folder / "editor"
    editor.write_text('#!/bin/sh\necho "saved first" > "$1"; exit 3\n')
    editor.chmod(0o755)
    termdeck.call("focus", session="one")
    console = termdeck.attach(env={"EDITOR": str(editor), "VISUAL": ""})
    console.see("┏ one")
    console.prefix("i")
    console.press("ctrl+g")
    console.see("saved first", "your editor ended with exit 3")


@pytest.mark.slow
def test_what_an_editor_saves_after_a_server_restart_returns(termdeck, deck):
    editor = termdeck.folder / "editor"
    editor.write_text(
        '#!/bin/sh\n: > open; until [ -e go ]; do sleep 0.05; done; echo " at length" >> "$1"\n'
        ": > saved\n"
    )
    editor.chmod(0o755)
    termdeck.call("focus", session="one")
    console = termdeck.attach(env={"EDITOR": str(editor), "VISUAL": ""})
    console.see("┏ one")
    console.prefix("i")
    console.type("a thought")
    console.press("ctrl+g")
    console.until((termdeck.folder / "open").exists)
    termdeck.kill_server()
    (termdeck.folder / "go").touch()
    console.until((termdeck.folder / "saved").exists)
    termdeck.call("focus", session="one")
    console = termdeck.attach()
    console.see("┏ one")
    console.prefix("i")
    console.see("a thought at length")


@pytest.mark.slow
def test_a_prompt_saved_in_an_unknown_encoding_is_kept_for_the_editor(termdeck, deck):
    editor = termdeck.folder / "editor"
    editor.write_text(
        '#!/bin/sh\nif [ -e once ]; then iconv -f latin1 -t utf-16 "$1" > new; mv new "$1"\n'
        "else printf 'caf\\351 au lait\\r\\n' > \"$1\"; : > once; fi\n"
    )
    editor.chmod(0o755)
    termdeck.call("focus", session="one")
    console = termdeck.attach(size=(240, 30), env={"EDITOR": str(editor), "VISUAL": ""})
    console.see("┏ one")
    console.prefix("i")
    console.type("a thought")
    console.press("ctrl+g")
    console.see("line 1 is not UTF-8", "a thought")
    console.press("ctrl+g")
    console.see("café au lait")


@pytest.mark.slow
def test_approving_asks_first_while_the_end_of_the_details_is_unseen(termdeck):
    console = open_deck(termdeck, [])
    source = "print(*(f'drop table_{n}' for n in range(4)), sep='\\n'); input('Go on? [y/N] ')"
    await_request(termdeck, termdeck.python(source))
    console.resize_deck(110, 10)  # Room for every hint beside the CPU figure.
    console.prefix("a")
    console.see("more below", "Space more")
    console.type("y")
    console.see("has not been on the screen")
    console.type("n")
    console.lose("has not been")
    assert decisions(termdeck) == [""]
    console.type("    ")
    console.lose("more below")
    console.type("y")
    console.until(lambda: decisions(termdeck) == ["approved"])


def test_a_gate_counts_as_waiting_though_it_has_no_pane(termdeck):
    (termdeck.folder / "PLAN.md").write_text("- [ ] Deploy `accept: true` [approval]\n")
    console = open_deck(termdeck, [])
    termdeck.run("plan", "run", "PLAN.md", "--agent-command", "true", "--detach")
    console.until(lambda: "1 waiting" in console.rows[-1])
    console.prefix("w")
    console.see("Inbox", "Deploy")


def test_choices_are_ticked_and_the_next_question_follows_in_place(termdeck, deck):
    options = [{"label": label} for label in ("Lint", "Types, strictly", "Tests")]
    questions = [
        {"question": "Which checks?", "options": options, "multiSelect": True},
        {"question": "When?", "options": [{"label": "Now"}]},
    ]
    hook = Hook(termdeck.session("one")["id"], "AskUserQuestion", {"questions": questions})
    deck.see("Which checks?", "↳ Explore")
    deck.prefix("a")
    deck.see("subagent Explore", "1-3 tick")
    deck.type("1231")
    deck.see("[ ] Lint", "[x] Types", "[x] Tests", "y send")
    deck.type("y")
    deck.see("When?", "Question 2 of 2")
    deck.type("1")
    answers = hook.decision()["updatedInput"]["answers"]
    assert answers == {"Which checks?": "Types, strictly, Tests", "When?": "Now"}


@pytest.mark.parametrize(
    ("path", "listed"), [("{}/src/cart.py", "src/cart.py"), ("{}/../cart.py", "/")]
)
def test_lists_name_a_file_from_the_folder_of_its_agent(termdeck, deck, path, listed):
    path = path.format(termdeck.folder)
    hook = Hook(termdeck.session("one")["id"], "Write", {"file_path": path, "content": "x"})
    deck.see(f"Write {listed}")
    deck.prefix("O")
    deck.see("Overview")
    deck.until(lambda: f"  {listed}" in deck.rows[4])
    deck.prefix("a")
    deck.see("Inbox", f"edit {listed}", path[:30])
    deck.type("n")
    assert hook.decision()["behavior"] == "deny"


def test_a_plan_is_rendered_and_sent_back_with_a_comment(termdeck, deck):
    plan = "# Retries\n\nAdd **three** of them."
    hook = Hook(termdeck.session("one")["id"], "ExitPlanMode", {"plan": plan})
    deck.see("one has a plan")
    deck.prefix("a")
    deck.see("Add three of them.", "r send back")
    deck.type("r")
    deck.see("What should change in the plan?")
    deck.type("Make it five\r")
    assert hook.decision() == {"behavior": "deny", "message": "Make it five"}


@pytest.mark.slow
@pytest.mark.parametrize("size", [(160, 40), (80, 24), (40, 20)])
def test_any_request_is_read_and_answered_in_three_keys(termdeck, size):
    deck = open_deck(termdeck, ["one", "two", "three"])
    for name in ("one", "two", "three"):
        ask(termdeck, name, f"RUN: touch {name}s")
    deck.resize_deck(*size)
    deck.prefix("a")
    deck.see("d ▲ three", "n no")
    deck.type("d")
    deck.see("You asked  RUN: touch threes", "$ touch threes", "always covers")
    if size[0] >= 80:
        deck.see("its pane, live", "Run this?")
    deck.type("y")
    deck.see("2 waiting", "c ▲ two")
    assert decisions(termdeck) == ["", "", "approved"]


def test_the_key_for_always_is_never_enough(termdeck, deck):
    ask(termdeck, "one", "RUN: touch first")
    for opener in "as":
        deck.prefix(opener)
        deck.see("y once")
        deck.type("aaaa")
        deck.see("Approve always?")
        deck.type("n")
        deck.lose("Approve always?")
        deck.press("esc")
        deck.see("N new agent")
    assert decisions(termdeck) == [""]


def test_a_key_that_opened_the_inbox_is_not_repeated_into_it(termdeck):
    deck = open_deck(termdeck, ["one"], "[inbox]\nsettle_seconds = 10")
    ask(termdeck, "one", "RUN: touch first")
    deck.prefix("a", "a", "a")
    deck.see("Inbox", "a was held or pressed twice")
    assert "Approve always?" not in deck.text


@pytest.mark.slow
def test_answering_from_inside_a_view_returns_to_the_same_place(termdeck, deck):
    (termdeck.folder / "notes.txt").write_text("".join(f"note {n}\n" for n in range(1, 300)))
    deck.prefix("ctrl+f")
    deck.type("note 250")
    deck.see("1 line in 1 file")
    deck.press("enter")
    deck.see("line 250 of 299")
    ask(termdeck, "one", "RUN: touch first")
    deck.prefix("a")
    deck.see("Inbox")
    deck.prefix("a", "esc")  # It is not stacked on itself.
    deck.see("line 250 of 299")
    deck.prefix("a")
    deck.see("You asked")
    deck.type("y")
    deck.see("line 250 of 299")
    deck.press("esc")
    deck.see("1 line in 1 file")
    assert decisions(termdeck) == ["approved"]
