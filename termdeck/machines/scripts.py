"""Run one of the shell scripts in `far/` on another machine, which may have no termdeck yet.

A script goes to `sh` on its standard input, so the login shell there has nothing to parse. It
answers with `say WORD TEXT`, and whatever else is printed is passed over.
"""

import asyncio
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.machines.transport import Child, Transport, hang_up, last_error_line

_SAID = re.compile(rb"termdeck-says ([a-z-]+) (.*?)\r?")
_OUTPUT_LIMIT = 2 << 20
_LINE_LIMIT = 8192


class ScriptCutOff(TermdeckError):
    pass


async def run_script(
    transport: Transport,
    name: str,
    hear: Callable[[str, str], object],
    seconds: float,
    **variables: str,
) -> None:
    lines = [
        """say() { printf '\\ntermdeck-says %s %s\\n' "$1" "$2"; }""",
        *(f"{variable}={shlex.quote(value)}" for variable, value in variables.items()),
        # In brackets it is read whole before it runs, so none of its commands can eat the rest.
        f"(\n{(Path(__file__).with_name('far') / f'{name}.sh').read_text()}\n) </dev/null",
        "say end; exit\n",
    ]
    child = await transport.start(["sh"])
    complaint = asyncio.create_task(last_error_line(child))
    try:
        assert child.stdin
        child.stdin.write("\n".join(lines).encode(errors="surrogateescape"))
        async with asyncio.timeout(seconds):
            if await _listen(child, hear):
                return
        why = ""
        with suppress(TimeoutError):
            why = await asyncio.wait_for(complaint, 0.5)
        raise ScriptCutOff(one_line(why) or "the connection was closed")
    except TimeoutError:
        raise ScriptCutOff(f"it gave no answer in {seconds:g} s") from None
    finally:
        complaint.cancel()
        hang_up(child)


async def _listen(child: Child, hear: Callable[[str, str], object]) -> bool:
    """Whether the script came to its end. A login's daemon may hold the pipe open after that."""
    assert child.stdout
    rest, size = b"", 0
    while data := await child.stdout.read(_LINE_LIMIT):
        if (size := size + len(data)) > _OUTPUT_LIMIT:
            raise ScriptCutOff(f"its login prints over {_OUTPUT_LIMIT >> 20} MB")
        *lines, rest = (rest[-_LINE_LIMIT:] + data).split(b"\n")
        for said in filter(None, map(_SAID.fullmatch, lines)):
            if said[1] == b"end":
                return True
            hear(said[1].decode(), said[2].decode(errors="replace"))
        await asyncio.sleep(0)
    return False
