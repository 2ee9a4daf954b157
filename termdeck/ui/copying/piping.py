"""Give a selection to a command of the user's, as its input and never as part of its text."""

import asyncio
import os
import shlex
import tempfile
from collections.abc import Callable

from termdeck.config.sections.terminal import TerminalSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, visible
from termdeck.deck.foreground import current_folder
from termdeck.deck.port_blocks import PortBlocks
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.deck.shell_lines import branch_at, line_variables, run_line
from termdeck.ui.client import Client
from termdeck.ui.text.spans import wrap
from termdeck.ui.views.dialog import Ask
from termdeck.ui.views.page import Page

_TIMEOUT_SECONDS = 60
_OUTPUT_BYTES = 256 << 10
_LOOK_SECONDS = 0.05


def ask_and_pipe(client: Client, session: Session, text: str, begun: Callable[[], None]) -> None:
    def accept(line: str) -> None:
        if line.strip():
            client.kept.pipe_command = line
            begun()
            client.deck.events.spawn(_pipe(client, session, line, text, quiet=False))

    if client.context.read_only:
        raise TermdeckError("this client is read-only, so it runs no command")
    count = len(text.splitlines())
    title = f"Pipe {count} lines to" if count > 1 else f"Pipe {len(text)} characters to"
    client.open(Ask(client, title, accept, client.kept.pipe_command))


def pipe_copy(client: Client, session: Session, text: str) -> None:
    """Pipe a copy to `terminal.copy_command`, if that is set."""
    line = client.deck.settings[TerminalSettings].copy_command
    if line and not client.context.read_only:
        client.deck.events.spawn(_pipe(client, session, line, text, quiet=True))


async def _pipe(client: Client, session: Session, line: str, text: str, quiet: bool) -> None:
    name = f"`{one_line(line, 40)}`"
    with client.busy(one_line(line, 40)):
        output, failure = await _run(client, session, line, text)
    lines = output.splitlines()
    if failure:
        client.say(": ".join([f"{name} {failure}", *lines[-1:]]), error=True)
    elif not quiet and len(lines) <= 1:
        client.say(f"{name}: {output}" if output else f"piped to {name}")
    if len(lines) > 1 and not quiet:
        shown = [[("text", visible(one).expandtabs())] for one in lines]
        client.open(
            Page(client, line, lambda width: [row for one in shown for row in wrap(one, width)])
        )


async def _run(client: Client, session: Session, line: str, text: str) -> tuple[str, str]:
    """Its output, and how it failed if it did."""
    deck = client.deck
    # The command runs here, so it is told nothing of another machine's session.
    record = None if session.machine else session.record
    folder = await current_folder(deck, session) if record else client.context.cwd
    branch = await asyncio.to_thread(branch_at, folder)
    if record:
        await deck.part(Projects).knowing(record)
    variables = line_variables(deck, record, folder, branch)
    env = await deck.part(PortBlocks).given_to({**client.context.env, **variables}, folder)
    # Not a pipe: xclip and wl-copy leave a process behind, which would hold it open.
    with tempfile.NamedTemporaryFile() as output:
        redirected = f"exec >{shlex.quote(output.name)} 2>&1; {line}"
        running = deck.events.spawn(
            run_line(redirected, folder, env, _TIMEOUT_SECONDS, text.encode(errors="replace"))
        )
        while not running.done():
            await asyncio.wait([running], timeout=_LOOK_SECONDS)
            if os.fstat(output.fileno()).st_size > _OUTPUT_BYTES:
                running.cancel()
                return "", f"printed over {_OUTPUT_BYTES >> 10} KB; send its output to a file"
        return output.read().decode(errors="replace").rstrip(), running.result().failure
