"""The client. It lends its terminal to the server, and takes it back however things end.

When the server dies or restarts, the client keeps the terminal and lends it to the next one. What
the user types meanwhile waits in the terminal, so it never reaches their shell.
"""

import json
import os
import signal
import socket
import sys
import time

from termdeck.cli.lending import Loan
from termdeck.cli.own_terminal import OwnTerminal, discard_typing, show_banner
from termdeck.core.control import failure, reach_server
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from termdeck.core.paths import Paths

_HANDOVER = "_TERMDECK_HANDOVER"
_FAREWELLS = {
    "detach": "detached; everything keeps running, and `termdeck` brings it back",
    "stop": "the server has stopped",
}
_MOST_DEATHS = 5
_DEATHS_SECONDS = 60


def attach(paths: Paths, read_only: bool) -> int:
    if not (os.isatty(0) and os.isatty(1)):
        raise TermdeckError("the deck needs a terminal; from a script, see `termdeck --help`")
    while (end := _stay_attached(paths, read_only)) == "suspend":
        os.kill(os.getpid(), signal.SIGTSTP)
    if farewell := _FAREWELLS.get(end):
        print(f"[{farewell}]")
    return 0 if farewell else 1


def _stay_attached(paths: Paths, read_only: bool) -> str:
    """Follow one server after another. Returns why the client leaves."""
    handover = json.loads(os.environ.pop(_HANDOVER, "{}"))
    connection = None if handover else _reach(paths)
    deaths: list[float] = []
    with OwnTerminal(handover.get("modes")) as terminal:
        loan = Loan(paths, terminal, read_only, handover.get("typing_in"), handover.get("held", ""))
        while True:
            end = loan.lend(connection, again=False) if connection else _return(paths, loan)
            connection = None
            if end.get("restarting") or end.get("end") == "restart":
                _become_new_client(loan)
            elif "error" in end:
                raise failure(end)
            elif end.get("end") == "pane-gone":
                loan.typing_in = None
            elif "end" in end:
                if end["end"] == "stop":
                    discard_typing()
                return str(end["end"])
            else:
                deaths.append(time.monotonic())
                if sum(deaths[-1] - at < _DEATHS_SECONDS for at in deaths) >= _MOST_DEATHS:
                    raise TermdeckError(
                        f"the server keeps dying; programs keep running; see {paths.server_log}"
                    )


def _reach(paths: Paths) -> socket.socket:
    """Connect to the server. If it has to be started, which can take seconds, say so."""
    if is_locked(paths.server_lock):
        return reach_server(paths, start=True)
    os.write(1, b"starting termdeck...")
    try:
        return reach_server(paths, start=True)
    finally:
        os.write(1, b"\r\x1b[K")


def _return(paths: Paths, loan: Loan) -> dict[str, object]:
    loan.terminal.is_drawn_on = True
    kept = " What you type is kept." if loan.typing_in else ""
    show_banner(f"The server is restarting.{kept}")
    return loan.lend(reach_server(paths, start=True), again=True)


def _become_new_client(loan: Loan) -> None:
    """The server may be a newer termdeck by now, and so must the client be."""
    state = {"modes": loan.terminal.modes, "typing_in": loan.typing_in, "held": loan.held.hex()}
    os.environ[_HANDOVER] = json.dumps(state)
    try:
        os.execv(sys.executable, [sys.executable, "-P", "-m", "termdeck", *sys.argv[1:]])
    except OSError as error:
        raise TermdeckError(f"{sys.executable} is gone; run `termdeck` again") from error
