import json
import zipfile

import pytest

from termdeck.admin.bundles.masking import masked_log_line
from termdeck.core.secrets import MASK
from tests.deck.restore.rebooting import reboot, stored_bytes
from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until


@pytest.mark.slow
def test_a_secret_in_a_command_line_lasts_as_long_as_the_keeper_and_can_be_given_again(termdeck):
    seen = termdeck.folder / "seen"
    session = termdeck.new("sh", "-c", 'echo "$1" >> seen; exec cat', "--password", "sesame")
    until(seen.exists)
    termdeck.call("kill", session=session)
    termdeck.kill_server()
    termdeck.call("resume", session=session)
    until(lambda: seen.read_text().split() == ["sesame", "sesame"])

    reboot(termdeck)
    refusal = termdeck.run("resume", session, status=1).stderr
    assert f"`TERMDECK_SECRET=... termdeck resume {session}`" in refusal
    for count, secret in enumerate(["mistyped", "sesame"], 3):
        termdeck.run("resume", session, env={"TERMDECK_SECRET": secret})
        until(lambda: seen.read_text().split()[count - 1 :] == [secret])  # noqa: B023
    assert b"sesame" not in stored_bytes(termdeck)
    with zipfile.ZipFile(termdeck.run("bundle", "export", session).stdout.strip()) as bundle:
        assert json.loads(bundle.read("manifest.json"))["sessions"][0]["command"][-1] == MASK


def test_a_bundled_log_loses_its_secrets_and_keeps_its_shape():
    for secret in ("pw", "a-rather-long-passphrase"):
        record = {"input": {"command": f'login --password "{secret}"'}, "data": "token=picture"}
        line = json.dumps(record, separators=(",", ":")).encode() + b"\n"
        clean = masked_log_line(line)
        assert (len(clean), json.loads(clean)["data"]) == (len(line), "token=picture")
        assert secret not in json.loads(clean)["input"]["command"]


def test_a_secret_that_is_given_for_one_session_reaches_no_other(termdeck):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake", "--model", "token=of-the-agent-1")
    plain = termdeck.new("sh", "-c", 'echo "got $0"; cat', "token=of-the-command-2")
    reboot(termdeck)

    # This command also starts the server, which then resumes the agent by itself.
    termdeck.run("resume", plain, env={"TERMDECK_SECRET": "given-again"})

    termdeck.see(plain, "got token=given-again")
    termdeck.await_state(agent, "exited", "idle")
    assert "TERMDECK_SECRET=..." in (termdeck.session(agent)["failure"] or "")
