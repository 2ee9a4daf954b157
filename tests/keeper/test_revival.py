import os
import signal

from termdeck.core.locks import is_locked
from termdeck.keeper.revival import DELAYS, STEADY_SECONDS, Revival
from tests.harness.product import is_running
from tests.harness.waiting import until


def test_the_keeper_starts_a_server_that_died(termdeck):
    termdeck.new("cat")
    first = termdeck.call("server status")
    os.kill(first["pid"], signal.SIGKILL)
    until(lambda: "starting it again (try 1)" in termdeck.log())
    until(lambda: not is_running(first["pid"]) and is_locked(termdeck.paths.server_lock))
    second = termdeck.json("server", "status")
    assert (second["sessions"], second["keeper_pid"]) == (1, first["keeper_pid"])


def test_the_tries_slow_down_and_end_unless_a_server_lasts(paths, mocker):
    clock = mocker.patch("termdeck.keeper.revival.time.monotonic", return_value=1.0)
    starts = mocker.patch("termdeck.keeper.revival.start_daemon")
    revival = Revival(paths)

    def dies_after(seconds):
        revival.arm(["server"], {}, clock())
        clock.return_value += seconds
        revival.server_left(clock())
        if revival.due is None:
            return None
        waited, clock.return_value = revival.due - clock(), revival.due
        revival.start_server()
        return waited

    assert [dies_after(1) for _ in range(len(DELAYS) + 1)] == [*DELAYS, None]
    assert starts.call_count == len(DELAYS)
    assert dies_after(STEADY_SECONDS + 1) == DELAYS[0]
    assert revival.due is not None  # That server may die before it reaches the keeper.
    revival.arm([], {}, clock())
    revival.server_left(clock())
    assert revival.due is None
