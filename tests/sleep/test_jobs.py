"""A job is told from a server in the same way with `/proc` and, as on macOS, with `lsof`."""

import shutil
import subprocess
import sys

import psutil
import pytest

from termdeck.sleep import jobs
from tests.harness.waiting import until

AGENT = """
import subprocess
server = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
job = subprocess.Popen(["sleep", "987"], stdin=subprocess.DEVNULL)
server.wait()
"""


@pytest.mark.parametrize("platform", ["linux", "darwin"])
def test_a_job_in_the_agents_own_unix_session_is_found(monkeypatch, platform):
    if not (shutil.which("lsof") if platform == "darwin" else sys.platform == "linux"):
        pytest.skip("this system cannot tell it that way")
    command = [sys.executable, "-c", AGENT]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as agent:
        family = psutil.Process(agent.pid).children
        try:
            until(lambda: {one.name() for one in family()} == {"cat", "sleep"})
            monkeypatch.setattr(jobs, "sys", type("System", (), {"platform": platform}))
            monkeypatch.setattr(jobs, "_BRIEF_SECONDS", 0)
            (found,) = jobs.background_jobs("no-session", agent.pid, (), ())
            assert found.startswith("`sleep 987`")
        finally:
            for one in family():
                one.kill()
