"""A request's secrets are shown to whoever answers it, and to nobody else."""

import pytest

from termdeck.core.secrets import MASK
from tests.harness.agents import await_request, install_fake, signals_of, start_agent
from tests.harness.waiting import until
from tests.inbox.receivers import webhook

TOKEN = "ghp_" + "Zq7" * 12


def stored(termdeck):
    return b"".join(file.read_bytes() for file in termdeck.paths.data.glob("termdeck.db*"))


def await_real_text(termdeck, session):
    """Just after a restart, a request is listed as it was stored."""
    until(lambda: TOKEN in await_request(termdeck, session)["text"], termdeck.log)
    return await_request(termdeck, session)


@pytest.mark.slow
def test_a_request_is_real_while_it_waits_and_masked_everywhere_else(termdeck):
    command = f"GH={TOKEN} touch a"
    with webhook() as hook:
        urls = f'urls = "json://127.0.0.1:{hook.port}"'
        install_fake(termdeck, f"[checkpoints]\nautomatic = false\n[notifications]\n{urls}")
        agent = start_agent(termdeck, "fake", size="120x30")
        termdeck.call("send", session=agent, text=f"RUN: {command}", enter=True)
        asked = await_request(termdeck, agent)
        until(lambda: hook.received, termdeck.log)
    assert (asked["command"], hook.received[0]["message"]) == (command, f"GH={MASK} touch a")
    assert MASK in str(termdeck.call("events"))
    assert TOKEN not in str(termdeck.call("events"))
    assert TOKEN.encode() not in stored(termdeck)

    termdeck.kill_server()
    assert await_real_text(termdeck, agent) == asked
    termdeck.call("approve", request=asked["id"])
    decided = signals_of(termdeck, agent)[0]
    assert (decided["command"], decided["complete"]) == (f"GH={MASK} touch a", False)


def test_a_programs_question_is_read_again_after_a_restart(termdeck):
    program = termdeck.python(f"print('Use {TOKEN}?\\nQUESTION'); input(); input()")
    asked = await_request(termdeck, program)
    termdeck.kill_server()
    assert await_real_text(termdeck, program) == asked
    termdeck.call("answer", request=asked["id"], text="yes")
    assert signals_of(termdeck, program)[0]["text"] == f"Use {MASK}?"
