"""Another machine's requests and notices, as the user of this one meets them."""

import os
import re
import shlex

import pytest

from tests.harness.agents import await_request, install_fake, signals_of, start_agent, submit
from tests.harness.machines import await_link
from tests.harness.product import PROGRAM
from tests.harness.waiting import until
from tests.inbox.receivers import webhook

pytestmark = pytest.mark.slow

AT_ONCE = "[inbox]\nsettle_seconds = 0\n"


def allowing(command):
    return f'[[policy.rules]]\ndecision = "allow"\ncommand = "{command}"\n'


def notifying(hook):
    return f'[notifications]\nurls = "json://127.0.0.1:{hook.port}"\n'


def titles(hook):
    return [post["title"] for post in hook.received]


def test_requests_are_answered_in_the_inbox_but_not_over_a_bad_link(termdeck, new_machine):
    lab = new_machine("lab")
    install_fake(lab, allowing("true"))
    hook = f'[[hooks]]\non = ["approval"]\nrun = "touch {termdeck.folder}/hooked"\n'
    termdeck.configure(AT_ONCE + allowing("touch *") + hook)
    termdeck.new(name="here")
    lab.add_to(termdeck)
    agent = start_agent(lab, "fake", name="api")
    console = termdeck.attach(size=(300, 40))
    console.see("here")
    submit(lab, agent, "RUN: true\nRUN: touch made")
    console.see("lab/api", "$ touch made")
    assert b"$ true" not in console.output
    console.prefix("a")
    console.see("on lab", "1 waiting", "Run this?")

    lab.unplug()
    console.see("It cannot be answered now")
    console.type("y")
    console.see("nothing was sent")
    lab.kill_server()
    lab.plug_in()
    console.lose("It cannot be answered now")
    assert not (lab.folder / "made").exists()

    lab.freeze()
    console.type("y")
    console.see("◌")
    lab.thaw()
    console.lose("Inbox")
    lab.await_state(agent, "idle")
    submit(lab, agent, "ASK")
    console.see("2 Postgres")
    console.prefix("a")
    console.see("2  Postgres")
    console.type("2")
    until(lambda: "You chose Postgres" in lab.screen(agent), lambda: console.text)
    decided = [(one["text"], one["decided_by"]) for one in signals_of(termdeck, f"lab/{agent}")]
    assert decided[:2] == [("true", "policy 1"), ("touch made", "user")]
    console.lose("Inbox")
    console.prefix("a")
    console.see("Inbox")
    console.press("end")
    console.see("lab's policy 1")
    assert not (termdeck.folder / "hooked").exists()


def test_each_notice_comes_once_whatever_the_link_and_the_servers_do(termdeck, new_machine):
    lab = new_machine("lab")
    with webhook() as hook:
        install_fake(lab, allowing("true"))
        termdeck.configure(notifying(hook))
        lab.add_to(termdeck)
        one, two, three, four = (start_agent(lab, "fake", name=name) for name in "abcd")
        submit(lab, one, "RUN: true\nRUN: touch a")
        until(lambda: hook.received)

        lab.unplug()
        await_link(termdeck, "lab", "down")
        for agent, prompt in ((two, "ASK"), (three, "RUN: touch c"), (four, "RUN: touch d")):
            submit(lab, agent, prompt)
            await_request(lab, agent)
        lab.call("deny", request=four)
        # A turn that ends long after its denial is news of its own, unless a key has made it seen.
        lab.await_state(four, "idle")
        lab.call("send", session=four, key=["ctrl+u"])
        until(lambda: not lab.session(four)["unseen"])
        lab.run("server", "restart")
        termdeck.run("server", "restart")
        lab.plug_in()
        until(lambda: len(hook.received) > 1)
        termdeck.run("server", "restart")
        await_link(termdeck, "lab", "up")

        # Now that it has URLs of its own, it tells them itself, but not of a pane in sight here.
        install_fake(lab, notifying(hook))
        lab.run("server", "reload")
        termdeck.run("focus", "lab/d")
        console = termdeck.attach()
        console.see("Interrupted.")
        submit(lab, four, "ASK")
        await_request(lab, four)
        lab.call("answer", request=two, text="1")
        until(lambda: len(hook.received) > 2)
        console.until(lambda: b"lab/b has finished" in console.output)
    assert titles(hook) == [
        "lab/a needs approval",
        "lab: 1 to answer, 1 to approve",
        "b has finished",
    ]
    assert b"has a question" not in console.output


def test_a_gate_is_told_once_between_mutual_links_and_a_flood_is_gathered(termdeck, lab):
    here = shlex.join(["env", *(f"{k}={v}" for k, v in os.environ.items() if k.startswith("XDG"))])
    lab.run("machine", "add", "laptop", "--via", here, "--program", PROGRAM)
    with webhook() as hook:
        termdeck.configure(AT_ONCE + notifying(hook))
        termdeck.run("server", "reload")
        termdeck.new(name="here")
        console = termdeck.attach(size=(160, 40))
        (lab.folder / "PLAN.md").write_text("# Ship\n- [ ] Deploy `accept: true` [approval]\n")
        lab.run("plan", "run", "PLAN.md", "--agent-command", "true", "--detach")
        console.see("lab/Ship", "1 waiting")
        console.prefix("a")
        console.see("A gate in run", "Enter run")
        console.press("enter")
        console.see("waits for your approval")
        assert len(until(lambda: hook.received)) == 1

        for _ in range(20):
            lab.new("false")
        until(lambda: sum(map(count_in, titles(hook))) == 21, lambda: titles(hook))
    assert len(hook.received) < 15


def count_in(title):
    return sum(map(int, re.findall(r"\b\d+\b", title))) if title.startswith("lab: ") else 1
