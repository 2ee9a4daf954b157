"""Find a shell's prompts among a terminal's rows."""

import asyncio
import re

from termdeck.terminal.emulator import Terminal
from termdeck.ui.terminal_text import last_line

_ROWS_A_TURN = 150
_WAITING_PROMPT = re.compile(r"(?=([^\s:]+)).*([$#%>❯]) ")


async def prompt_from(terminal: Terminal, start: int, direction: int, count: int) -> int | None:
    """The row of the `count`th prompt on that side of row `start`, or of the farthest there is."""
    end = last_line(terminal) + 1 if direction > 0 else terminal.first_line - 1
    lookalike, found = _like_the_present_prompt(terminal), None
    for number in range(start + direction, end, direction):
        row, above = terminal.line(number), terminal.line(number - 1)
        # A prompt may begin with an empty line.
        marked = row.prompt or (above.prompt and not above.text.strip())
        if (marked and row.text.strip()) or (lookalike and lookalike.match(row.text)):
            found, count = number, count - 1
            if not count:
                break
        if number % _ROWS_A_TURN == 0:
            await asyncio.sleep(0)
    return found


def _like_the_present_prompt(terminal: Terminal) -> re.Pattern[str] | None:
    """sh, and the bash of macOS, mark nothing. Their prompts look like the one that is up."""
    cursor = terminal.screen.cursor
    row = terminal.line(terminal.top_line + cursor.y)
    shape = None if row.prompt else _WAITING_PROMPT.match("".join(row.cells[: cursor.x]))
    return shape and re.compile(f"(?={re.escape(shape[1])}).*{re.escape(shape[2])}( |$)")
