"""Run a line that the user wrote. What it needs to know is in variables, never in its text."""

import asyncio
import os
import signal
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import cast

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.project import project_holding
from termdeck.core.session import HELPER_NAME, SessionRecord
from termdeck.core.text import one_line
from termdeck.deck.deck import Deck
from termdeck.deck.environment import SESSION_VARIABLE
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session

_TAIL_BYTES = 8 << 10
_FLOOD_BYTES = 256 << 10
_FLOOD_PAUSE_SECONDS = 0.05


def shell_command(line: str, shell: str = "/bin/sh") -> list[str]:
    return [shell, "-c", line, HELPER_NAME]


def line_variables(
    deck: Deck, record: SessionRecord | None, folder: str, branch: str
) -> dict[str, str]:
    """Each is set, if only to nothing, so that none is inherited from an earlier command."""
    known = deck.part(Projects).known
    project = project_holding(known.values(), folder)
    if record and not project and folder == record.cwd:
        project = known.get(record.project)
    return {
        "TERMDECK_SESSION_ID": record.id if record else "",
        "TERMDECK_SESSION_NAME": record.name if record else "",
        "TERMDECK_PROJECT": project.name if project else "",
        "TERMDECK_PROJECT_DIR": project.folder if project else "",
        "TERMDECK_BRANCH": branch,
    }


def outside_panes(
    deck: Deck, about: Session | SessionRecord | None, client_env: Mapping[str, str]
) -> tuple[str, dict[str, str]]:
    """The folder and the environment for a hook or a segment. It reads only memory.

    The environment is the latest client's, which knows the display and the sound server. It is
    never the session's own, since an agent may have chosen that.
    """
    record: SessionRecord | None
    if isinstance(about, Session):
        record, folder, branch = about.record, about.folder, about.facts.branch
    else:
        record, folder, branch = about, about.cwd if about else os.path.expanduser("~"), ""
    env = {**os.environ, **client_env, **line_variables(deck, record, folder, branch)}
    env.pop(SESSION_VARIABLE, None)
    return folder, env | {"PWD": folder}


def branch_at(folder: str) -> str:
    """Empty outside a repository, and at a detached HEAD. It blocks."""
    from termdeck.workspace.commits import current_branch
    from termdeck.workspace.root import workspace_root

    with suppress(TermdeckError):
        if os.path.lexists((root := workspace_root(Path(folder))) / ".git"):
            return current_branch(root)
    return ""


@dataclass(frozen=True)
class LineResult:
    said: str
    """The last line of its output that is not blank, as plain text."""
    failure: str = ""
    """Such as `exited with 1: no such file`; empty if it succeeded."""


async def run_line(
    line: str, folder: str, env: Mapping[str, str], timeout: float, stdin: bytes = b""
) -> LineResult:
    """As with a shell's `$(…)`, it has ended once all that shares its output has.

    At the timeout, or if the caller is cancelled, its whole process group is killed.
    """
    folder = folder if await asyncio.to_thread(os.path.isdir, folder) else os.path.expanduser("~")
    try:
        transport, tails = await asyncio.get_running_loop().subprocess_exec(
            _Tails, *shell_command(line), cwd=folder, env=env, start_new_session=True
        )
    except (OSError, ValueError) as error:
        return LineResult("", f"could not start: {getattr(error, 'strerror', None) or error}")
    pipe = cast(asyncio.WriteTransport, transport.get_pipe_transport(0))
    pipe.write(stdin)
    pipe.close()
    try:
        async with asyncio.timeout(timeout):
            await tails.ended.wait()
    except TimeoutError:
        return LineResult("", f"was ended after {timeout:g} s")
    finally:
        if not tails.ended.is_set():
            with suppress(OSError):
                os.killpg(transport.get_pid(), signal.SIGKILL)
            await tails.exited.wait()
        transport.close()
    said, status = tails.last_line(1), transport.get_returncode() or 0
    if status == 0:
        return LineResult(said)
    how = f"exited with {status}" if status > 0 else f"was killed by signal {-status}"
    return LineResult(said, ": ".join(filter(None, (how, tails.last_line(2) or said))))


class _Tails(asyncio.SubprocessProtocol):
    """Keeps the end of each output. A flood is read slowly, so it waits and the server does not."""

    def __init__(self) -> None:
        self.exited, self.ended = asyncio.Event(), asyncio.Event()
        self._tails = {1: b"", 2: b""}
        self._read = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._tails[fd] = (self._tails[fd] + data)[-_TAIL_BYTES:]
        self._read += len(data)
        if self._read > _FLOOD_BYTES:
            self._read = _FLOOD_BYTES - _TAIL_BYTES
            pipe = cast(asyncio.ReadTransport, self._transport.get_pipe_transport(fd))
            pipe.pause_reading()
            asyncio.get_running_loop().call_later(_FLOOD_PAUSE_SECONDS, pipe.resume_reading)

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, _error: Exception | None) -> None:
        self.ended.set()

    def last_line(self, fd: int) -> str:
        lines = self._tails[fd].decode(errors="replace").splitlines()
        return next(filter(None, map(one_line, reversed(lines))), "")
