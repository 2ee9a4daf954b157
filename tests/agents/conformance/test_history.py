"""A conversation is begun afresh, copied, taken up after a reboot, and moved."""

import shutil
from pathlib import Path

from termdeck.core.paths import Paths
from tests.agents.conformance.sitting import Sitting
from tests.agents.conformance.suite import Cases
from tests.deck.restore.rebooting import reboot, stored_bytes
from tests.harness.agents import AGENT_SETTINGS, prepare_real, signals_of, start_agent
from tests.workspace.checkouts import repository

case = Cases()
NEW_CONVERSATION = {"opencode": "/new", "pi": "/new"}


def make_folder(termdeck, agent):
    termdeck.folder.mkdir(exist_ok=True)
    if agent == "aider":  # Otherwise it first asks whether to make one.
        repository(termdeck.folder)


@case("conversation")
def a_new_one_is_followed(it):
    first = it.conversation()
    it.call("prompt", text=NEW_CONVERSATION.get(it.agent, "/clear"))
    assert it.reply_to("SAY: shared past") == "shared past"
    it.until(lambda: it.field("conversation") not in (None, first))
    assert it.prompts() == ["SAY: shared past"]


@case("fork")
def a_copy_goes_its_own_way(it):
    copy = Sitting(it.termdeck, it.agent, it.call("fork"))
    copy.await_state("idle")
    assert copy.reply_to("SAY: only the copy") == "only the copy"
    assert copy.conversation() != it.conversation()
    copy.await_prompts("SAY: shared past", "SAY: only the copy")
    it.await_prompts("SAY: shared past")
    copy.call("close")


@case("sleep")
def a_key_wakes_it_as_it_was(it):
    conversation = it.conversation()
    it.call("send", key=["right"])  # Its last turn is now seen.
    it.call("sleep")
    assert (it.field("state"), it.field("asleep"), it.field("pid")) == ("idle", True, None)
    assert "shared past" in it.screen()
    it.call("send", text="SAY: awake", enter=True)
    it.await_prompts("SAY: shared past", "SAY: awake")
    it.await_state("idle")
    assert it.conversation() == conversation
    assert signals_of(it.termdeck, it.session) == []


@case("resume")
def it_goes_on_after_a_reboot(it):
    conversation, before = it.conversation(), it.prompts()
    it.call("rename", name="kept")  # Its answer waits for earlier writes.
    reboot(it.termdeck)
    assert it.reply_to("SAY: back again") == "back again"
    assert it.conversation() == conversation
    it.await_prompts(*before, "SAY: back again")
    assert b"dummy-key-for-the-mock-model" not in stored_bytes(it.termdeck)


@case("bundles")
def it_goes_on_in_another_home_and_folder(it):
    termdeck, conversation, before = it.termdeck, it.conversation(), it.prompts()
    old_home, old_folder, home = Path.home(), termdeck.folder, termdeck.folder.with_name("far")
    bundle = old_folder.with_name("bundle.zip")
    termdeck.run("bundle", "export", it.session, "--output", bundle)
    termdeck.clean_up()
    shutil.rmtree(old_folder)
    for name in AGENT_SETTINGS:
        if (old_home / name).exists():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(old_home / name, home / name)
    it.environment.setenv("HOME", str(home))
    it.environment.setenv("XDG_DATA_HOME", str(home / "data"))
    termdeck.paths, termdeck.folder = Paths(), home / "my code.v2"
    make_folder(termdeck, it.agent)
    prepare_real(termdeck)

    termdeck.run("bundle", "import", bundle)
    [imported] = termdeck.call("ls", all=True)
    it.session = termdeck.run("resume", imported["id"]).stdout.strip()
    assert it.reply_to("SAY: after the move") == "after the move"
    assert it.conversation() == conversation
    it.await_prompts(*before, "SAY: after the move")


@case.each_agent
def test_a_conversation(termdeck, monkeypatch, agent):
    make_folder(termdeck, agent)
    it = Sitting(termdeck, agent, start_agent(termdeck, agent), monkeypatch)
    assert it.reply_to("SAY: shared past") == "shared past"
    case.run(agent, it)
