"""Logs are found where the agent's own process puts them."""

import os
import shutil
import signal
import subprocess
from contextlib import closing

from termdeck.agents.recognise import process_facts
from termdeck.transcripts.index import Transcripts
from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until
from tests.prompts.conversing import ask


def test_the_environment_is_the_agents_and_not_its_wrappers_or_its_tools(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "real" / "codex").symlink_to(shutil.which("bash"))
    wrapper = tmp_path / "codex"
    wrapper.write_text(
        "#!/bin/sh\nread go\nCODEX_HOME=work real/codex -c 'CODEX_HOME=/tool sleep 60; :'\nexit"
    )
    wrapper.chmod(0o755)
    options = {"cwd": tmp_path, "stdin": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([wrapper], **options) as process:
        try:
            assert until(lambda: process_facts(process.pid, "codex")).may_be_wrapper
            process.stdin.close()
            until(lambda: not process_facts(process.pid, "codex").may_be_wrapper)
            facts = process_facts(process.pid, "codex")
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert (facts.pid, facts.env["CODEX_HOME"]) == (process.pid, str(tmp_path.resolve() / "work"))


def test_a_wrappers_logs_are_still_found_once_it_has_ended(termdeck, paths, tmp_path):
    fake = install_fake(termdeck)
    real = fake.rename(fake.with_name("real"))
    fake.write_text(f'#!/bin/sh\nHOME={tmp_path}/work exec {real} "$@"')
    fake.chmod(0o755)
    session = start_agent(termdeck, "fake")
    assert ask(termdeck, session, "SAY: apricot") == "apricot"
    conversation = termdeck.session(session)["conversation"]
    termdeck.run("server", "stop", "--kill")
    for file in paths.data.glob("transcripts.db*"):
        file.unlink()

    assert conversation in termdeck.run("transcript", "search", "apricot").stdout
    with closing(Transcripts(paths)) as index:
        assert dict(index.resolve(conversation).home)["HOME"] == f"{tmp_path}/work"
    for file in paths.data.glob(f"{paths.database.name}*"):
        file.unlink()
    termdeck.see(termdeck.call("transcript resume", transcript=conversation), "apricot")
