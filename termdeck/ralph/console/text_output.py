"""`--output terminal`. Only ralph's own prefixes stand in the first column."""

import re
import shutil
import sys
from typing import TextIO

from wcwidth import clip, wcswidth, wcwidth, wrap

from termdeck.core.conversation import ToolStatus
from termdeck.core.text import one_line, visible
from termdeck.ralph.console.colours import Paint, is_capable
from termdeck.ralph.messages import ToolResult, shortened
from termdeck.ralph.outcomes import PromptEnd, PromptOutcome
from termdeck.ralph.tools.specs import CheckedCall
from termdeck.ralph.user import Phase, Reporter

INDENT = "  "
_OUTPUT_LINES = 6
_DIFF_LINES = 14
_DIFF_WIDTH = 300


def folded(line: str, stream: TextIO) -> list[str]:
    """Split a line into pieces that fit behind the indent, dropping nothing, not even a space."""
    if not is_capable(stream):
        return [line]
    room, pieces, used = _room(), [""], 0
    for character in line.expandtabs(4):
        if (used := used + wcwidth(character)) > room:
            pieces.append("")
            used = wcwidth(character)
        pieces[-1] += character
    return pieces


def _room() -> int:
    return max(2, shutil.get_terminal_size().columns - len(INDENT))


def diff_lines(diff: str, paint: Paint, limit: int | None = None) -> list[str]:
    lines = visible(diff).removesuffix("\n").split("\n")[2:]
    # A preview of a minified file must not fill the screen.
    kept = [shortened(line, _DIFF_WIDTH) for line in lines[:limit]] if limit else lines
    shown = [
        INDENT + paint(line[:1], piece)
        for line in kept
        for piece in folded(line.replace("\n", " "), paint.stream)
    ]
    if hidden := len(lines) - len(kept):
        shown.append(INDENT + paint("dim", f"… {hidden} more lines"))
    return shown


class TextOutput(Reporter):
    def __init__(self, verbose: bool) -> None:
        super().__init__()
        self._verbose, self._paint = verbose, Paint(sys.stdout)
        self._live = is_capable(sys.stdout)
        self._open = ""
        """The role of the paragraph that is being written."""
        self._held = ""
        """The paragraph's last word, held back until it is whole and can be wrapped."""
        self._column = 0
        self._placeholder = self._previewed = False

    def say(self, phase: Phase, text: str) -> None:
        self._close()
        self._flow(phase, phase, text)
        self._close()

    def waiting(self) -> None:
        self._close()
        if self._live:
            self._write(self._paint("dim", "thinking…"))
            self._placeholder = True

    def reasoning(self, piece: str) -> None:
        if self._verbose:
            self._flow("dim", "ralph", piece)

    def streaming(self, phase: Phase, piece: str) -> None:
        self._flow(phase, phase, piece)

    def replied(self, phase: Phase, text: str) -> None:
        self._close()
        if self._verbose and self.conversation:
            self.say("ralph", f"Turn {self.turn}: {self.conversation.spent:,} tokens so far")

    def calling(self, call: CheckedCall) -> None:
        self._previewed = False
        subject = "" if call.spec.effect == "asks" else one_line(call.subject, 300)
        line = f"\n{INDENT}".join(self._fitted(f"[tool] {call.spec.name} {subject}".rstrip(), True))
        self._write(line.replace("[tool]", self._paint("tool", "[tool]"), 1) + "\n")

    def previewed(self) -> None:
        self._previewed = True

    def called(self, call: CheckedCall, result: ToolResult) -> None:
        lines = visible(result.text).rstrip("\n").split("\n")
        if call.spec.effect in ("reads", "asks") and result.status is ToolStatus.OK:
            lines = lines if self._verbose else []
        elif len(lines) > _OUTPUT_LINES + 2 and not self._verbose:
            lines[1:-_OUTPUT_LINES] = [f"… {len(lines) - _OUTPUT_LINES - 1} more lines"]
        roles = ["dim" if result.status is ToolStatus.OK else "-", *["dim"] * len(lines)]
        shown = [
            INDENT + self._paint(role, piece)
            for role, line in zip(roles, lines, strict=False)
            for piece in self._fitted(line, whole=self._verbose or line == lines[0])
        ]
        if result.diff and not self._previewed:
            shown += diff_lines(result.diff, self._paint, None if self._verbose else _DIFF_LINES)
        self._write("".join(f"{line}\n" for line in shown))

    def ended(self, ending: PromptEnd) -> None:
        if ending.outcome is PromptOutcome.INTERRUPTED:
            self.say("ralph", ending.text)
        elif ending.outcome is not PromptOutcome.ANSWERED:
            super().ended(ending)

    def _fitted(self, line: str, whole: bool) -> list[str]:
        """Wrap or clip a line. If the terminal wrapped it, it would run into the first column."""
        width = _room() if self._live else 300
        if whole:
            return (self._live and wrap(line, width)) or [line]
        line = line[: 4 * width].expandtabs(4)
        return [line if wcswidth(line) <= width else clip(line, 0, width - 1) + "…"]

    def _flow(self, role: str, phase: Phase, piece: str) -> None:
        if role != self._open:
            if not piece.strip():
                return
            self._close()
            self._write(self._paint(phase, f"[{phase}]"))
            self._open, self._column, piece = role, len(phase) + 2, " " + piece.lstrip()
        *words, self._held = re.split(r"(?<=\S)(?=\s)", self._held + piece)
        # Scripts without spaces must stream too.
        if len(self._held.strip()) > 200:
            words, self._held = [*words, self._held], ""
        self._write("".join(map(self._wrapped, words)))

    def _wrapped(self, spaced: str) -> str:
        """One word, with the white space before it."""
        spaced = visible(spaced).expandtabs(4)
        breaks, rest = spaced.count("\n"), spaced.rpartition("\n")[2]
        width = shutil.get_terminal_size().columns if self._live else sys.maxsize
        if not breaks and rest[:1] == " " and self._column + wcswidth(rest) >= width:
            breaks, rest = 1, rest.lstrip()
        self._column = (len(INDENT) if breaks else self._column) + max(0, wcswidth(rest))
        text = self._paint("dim", rest) if self._open == "dim" else rest
        return "\n" * breaks + INDENT + text if breaks else text

    def _close(self) -> None:
        last = self._wrapped(self._held) if self._held.strip() else ""
        self._write(f"{last}\n" if self._open else "")
        self._open = self._held = ""

    def _write(self, text: str) -> None:
        if self._placeholder:
            text, self._placeholder = "\r\x1b[K" + text, False
        sys.stdout.write(text)
        sys.stdout.flush()
