import os
import sys

import pytest

from termdeck.core.daemon import start_daemon


@pytest.mark.parametrize("can_spawn_a_session", [True, False])
def test_a_daemon_has_a_session_of_its_own_and_a_log(tmp_path, mocker, can_spawn_a_session):
    if not can_spawn_a_session:
        mocker.patch("os.posix_spawnp", side_effect=NotImplementedError)
    log = tmp_path / "logs" / "log"
    source = "import os, sys; sys.exit(f'{os.getsid(0)} {os.environ[\"A\"]} {sys.stdin.read()!r}')"
    pid = start_daemon([sys.executable, "-Sc", source], log, {"A": "given"})
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 1
    assert log.read_text() == f"{pid} given ''\n" and log.stat().st_mode & 0o777 == 0o600
