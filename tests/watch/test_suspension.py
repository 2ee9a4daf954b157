"""Ctrl+Z, with and without a shell to take `fg`."""

import psutil
import pytest

from tests.harness.waiting import until

# The system discards a SIGTSTP here, and the program waits all the same, as Claude Code does.
SUSPENDING = """
import os, signal, sys, time, tty
tty.setraw(0)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCONT])
print("{modes}ready")
os.read(0, 100)
time.sleep({delay})
signal.sigtimedwait([signal.SIGCONT], 0)
os.kill(0, signal.{signal})
signal.sigwait([signal.SIGCONT])
print("back again")
os.read(0, 100)
"""


@pytest.mark.parametrize(
    ("signal", "modes", "delay"),
    [("SIGTSTP", "", 0), ("SIGSTOP", r"\x1b[>1u", 0), ("SIGTSTP", r"\x1b[>4;2m", 0.8)],
)
def test_a_program_with_no_shell_comes_back(termdeck, signal, modes, delay):
    session = termdeck.python(SUSPENDING.format(signal=signal, modes=modes, delay=delay))
    termdeck.see(session, "ready")
    termdeck.call("send", session=session, key=["ctrl+z"])
    termdeck.see(session, "back again")


def test_a_shells_job_stays_stopped(termdeck):
    shell = termdeck.new()
    termdeck.await_state(shell, "idle")
    termdeck.call("send", session=shell, text="sleep 100", enter=True)
    children = psutil.Process(termdeck.session(shell)["pid"]).children
    (job,) = until(lambda: [one for one in children() if one.name() == "sleep"])
    termdeck.call("send", session=shell, key=["ctrl+z"])

    # Once this one is back, the first signals for the shell's key have been sent too.
    other = termdeck.python(SUSPENDING.format(signal="SIGSTOP", modes="", delay=0.3))
    termdeck.see(other, "ready")
    termdeck.call("send", session=other, key=["ctrl+z"])
    termdeck.see(other, "back again")
    assert job.status() == psutil.STATUS_STOPPED
