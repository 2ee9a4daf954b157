import time
from dataclasses import replace

import pytest

from termdeck.config.sections.limits import LimitSettings
from termdeck.core.session import UsageLimit
from termdeck.prompts.limit_waits import GO_ON_AT_RESET, due_at
from tests.deck.restore.rebooting import reboot
from tests.harness.agents import install_fake, signals_of, start_agent, submit
from tests.harness.waiting import until
from tests.prompts.conversing import QUICK, ask, prompts_of

ALWAYS = QUICK + "[limits]\ngo_on = true\nretry_minutes = 0.005\n"


def limit_of(seconds):
    return f"FAIL: You've hit your usage limit. Try again in {seconds}s"


def limited(termdeck, prompt, *queued):
    session = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=session, text=f"HOLD: {session}\n{prompt}")
    termdeck.await_state(session, "working")
    for text in queued:
        termdeck.call("prompt", session=session, text=text)
    (termdeck.folder / session).touch()
    until(lambda: signals_of(termdeck, session))
    return session


def later_prompts(termdeck, session):
    return prompts_of(termdeck, session)[1:]


def extend_fake(termdeck, keys):
    written = termdeck.paths.config_file.read_text()
    termdeck.configure(written.replace("\nstates = [", f"\n{keys}\nstates = ["))


@pytest.mark.slow
def test_it_waits_until_asked_and_then_goes_on_once_ahead_of_its_queue(termdeck):
    install_fake(termdeck, QUICK)
    asked, left = (limited(termdeck, limit_of(1), "SAY: next") for _ in range(2))
    held = termdeck.call("queue list", session=asked)
    assert [(one["held"], one["problem"]) for one in held] == [
        (True, "its agent met a usage limit")
    ]
    termdeck.call("go-on", session=asked)
    until(lambda: later_prompts(termdeck, asked) == [GO_ON_AT_RESET, "SAY: next"])
    termdeck.run("server", "restart")
    assert ask(termdeck, asked, "SAY: last") == "last"
    assert later_prompts(termdeck, asked) == [GO_ON_AT_RESET, "SAY: next", "SAY: last"]
    assert not later_prompts(termdeck, left) and len(signals_of(termdeck, left)) == 1
    assert "is not limited" in termdeck.run("go-on", asked, status=1).stderr


@pytest.mark.slow
def test_a_key_asks_for_it_and_that_outlives_a_restart_and_a_reboot(termdeck):
    install_fake(termdeck, QUICK)
    session = limited(termdeck, limit_of(20))
    resets_at = termdeck.session(session)["resets_at"]
    console = termdeck.attach()
    console.see("limited until", "A go on at the reset")
    console.resize(36, 20)
    console.see("◷ until", "A go on at the reset ")
    console.prefix("A")
    console.see("goes on at the reset")
    console.prefix("d")
    termdeck.run("server", "restart")
    termdeck.call("rename", session=session, name="kept")  # Its answer waits for earlier writes.
    reboot(termdeck)
    termdeck.await_state(session, "idle")
    found = termdeck.session(session)
    if time.time() < resets_at:
        assert (found["attention"], found["resets_at"]) == ("limited", resets_at)
    until(lambda: later_prompts(termdeck, session) == [GO_ON_AT_RESET], timeout=50)
    assert time.time() > resets_at and len(signals_of(termdeck, session)) == 1


@pytest.mark.parametrize("move", ["SAY: something else", "/clear", "cancel"])
def test_it_is_called_off_when_the_user_moves_on(termdeck, move):
    install_fake(termdeck, ALWAYS)
    session = limited(termdeck, limit_of(7200), "SAY: next")
    until(lambda: termdeck.session(session)["at_reset"] == "told")
    if move == "cancel":
        assert "will wait for you" in termdeck.call("go-on", cancel=True)
    else:
        submit(termdeck, session, move)
    until(lambda: termdeck.session(session)["at_reset"] is None)
    assert termdeck.call("queue list", session=session)[0]["held"]


@pytest.mark.slow
def test_a_limit_that_is_still_there_is_tried_again_and_signals_once(termdeck):
    program = install_fake(termdeck, ALWAYS)
    spent = 'script = "FAIL: Error: 429 Too many requests" if Path("spent").exists() else script'
    source = program.read_text()
    program.write_text(source.replace("self.follow(script)", f"{spent}; self.follow(script)"))
    (termdeck.folder / "spent").touch()
    session = start_agent(termdeck, "fake", prompt="Add the totals")
    until(lambda: len(later_prompts(termdeck, session)) >= 2)
    (termdeck.folder / "spent").unlink()
    termdeck.await_state(session, "idle")
    assert set(later_prompts(termdeck, session)) == {GO_ON_AT_RESET}
    assert len(signals_of(termdeck, session)) == 1


@pytest.mark.slow
def test_an_agent_that_goes_on_by_itself_is_left_alone(termdeck):
    install_fake(termdeck, ALWAYS)
    extend_fake(termdeck, "goes_on_itself.contains = 'I will be back'")
    waiting = limited(termdeck, f"{limit_of(1)}. I will be back")
    other = limited(termdeck, limit_of(2))
    until(lambda: later_prompts(termdeck, other))
    assert "goes on by itself" in termdeck.call("go-on", session=waiting)
    assert termdeck.session(waiting)["at_reset"] == "itself"
    assert not later_prompts(termdeck, waiting)


@pytest.mark.slow
def test_a_menu_at_the_limit_is_left_by_its_own_key_and_never_by_enter(termdeck):
    program = install_fake(termdeck, ALWAYS)
    menu = """
        if state == "error":
            self.dialog = [reply, "  1. Upgrade", "  2. Stop"]
            self.draw()
            self.report("error", message=reply)
            Path("pressed").write_text(self.key())
            self.go_on()  # As Gemini does, it looks busy for a moment, and then fails.
            reply = reply.replace("1s", "2h")
        self.working, self.retry = False"""
    source = program.read_text()
    program.write_text(source.replace("\n        self.working, self.retry = False", menu))
    extend_fake(termdeck, r"limit_menu = '^(?P<text>You.*)\n  1\. Upgrade\n  (?P<key>\d)\. Stop'")
    session = start_agent(termdeck, "fake", prompt=limit_of(1))
    until(lambda: signals_of(termdeck, session))
    until(lambda: later_prompts(termdeck, session) == [GO_ON_AT_RESET])
    assert (termdeck.folder / "pressed").read_text() == "2"
    assert len(signals_of(termdeck, session)) == 1


def test_the_signal_names_a_limit_that_is_drawn_after_the_error_is_reported(termdeck):
    program = install_fake(termdeck, QUICK)
    early = 'self.report("error"); time.sleep(0.5); self.log("assistant", reply)'
    source = program.read_text().replace('self.log("assistant", reply)', early)
    program.write_text(source.replace('{"error": reply, ', "{"))
    rule = "states = [{ state = 'error', pattern = '^fake: (?P<text>You.*)' }, "
    termdeck.configure(termdeck.paths.config_file.read_text().replace("states = [", rule))
    session = limited(termdeck, limit_of(7200))
    assert signals_of(termdeck, session)[0]["text"].startswith("usage limit: You've hit")


def test_when_it_is_due():
    settings, limit = LimitSettings(), UsageLimit("codex", "c", 6000.5, 9000)
    assert due_at(limit, settings) == 9060  # `10:11 PM` may mean 10:11:59.
    assert due_at(replace(limit, resets_at=6030.5), settings) == 6031.5
    assert due_at(replace(limit, resets_at=6030.5, tries=1), settings) == 6600.5
    assert due_at(replace(limit, resets_at=5000), settings) == 6300.5
    assert due_at(replace(limit, resets_at=None, tries=9), settings) == 6000.5 + 80 * 60
