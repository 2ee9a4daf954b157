import os

import pytest

from termdeck.core import control, stuck
from termdeck.core.control import SocketWait
from termdeck.core.errors import Unresponsive
from termdeck.core.locks import claim, take_lock
from tests.harness.waiting import until


@pytest.mark.parametrize("fate", ["stays", "dies", "is replaced"])
def test_only_the_holder_that_was_silent_is_blamed(paths, monkeypatch, fate):
    monkeypatch.setattr(control, "ANSWER_SECONDS", 0)
    verdicts = []
    monkeypatch.setattr(stuck, "may_be_starting", verdicts.append)
    claim(paths.server_lock, held := take_lock(paths.server_lock))
    wait = SocketWait(paths.server_lock)
    until(lambda: wait.check() or verdicts)
    with open(held) as lock:
        if fate == "stays":
            with pytest.raises(Unresponsive):
                wait.check()
            return
        if fate == "dies":
            lock.close()
        else:
            note = paths.data / "server.pid"
            note.write_text(note.read_text().replace(str(os.getpid()), str(os.getppid()), 1))
        wait.check()
