"""End every process of a test's termdeck, as a shutdown or a power cut does."""

import signal
from contextlib import suppress

import psutil

from termdeck.core.locks import is_locked
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.session_notes import load_notes
from termdeck.store.sessions import load_sessions
from tests.harness.product import is_running
from tests.harness.waiting import until


def reboot(termdeck, first="server", number=signal.SIGKILL):
    """`first` get the signal, and the server has time to notice; then all the rest are killed."""
    status = termdeck.call("server status")
    if first == "programs":
        agents = [s for s in termdeck.call("ls") if s["pid"] and s["agent"] != "shell"]
        for process in termdeck.processes():
            if process.pid not in (status["pid"], status["keeper_pid"]):
                with suppress(psutil.Error):
                    process.send_signal(number)
        for agent in agents:
            until(lambda: _is_gone(termdeck, agent))  # noqa: B023
        termdeck.call("signals")  # Its answer waits until what the server has noticed is stored.
    else:
        pid = status["pid" if first == "server" else "keeper_pid"]
        psutil.Process(pid).send_signal(number)
        until(lambda: not is_running(pid))
    termdeck.clean_up()
    until(lambda: not any(map(is_locked, (termdeck.paths.server_lock, termdeck.paths.keeper_lock))))


def _is_gone(termdeck, agent):
    now = termdeck.session(agent["id"])
    return now["state"] == "exited" or now["agent"] == "shell"


def stored_bytes(termdeck):
    files = [*termdeck.paths.data.rglob("*"), *termdeck.paths.state.rglob("*")]
    return b"".join(file.read_bytes() for file in files if file.is_file())


def await_stored(termdeck, session, text):
    """Wait until `text` is on disk, in the session's draft or its typed agent."""
    database = open_database(termdeck.paths.database, MIGRATIONS)

    def stored():
        typed = [one.typed_agent for one in load_sessions(database) if one.id == session]
        return f"{load_notes(database, 'draft').get(session)} {typed}"

    until(lambda: text in stored(), lambda: f"{text!r} in {stored()}\n{termdeck.screen(session)}")
    database.close()
