"""Bytes to actions on a screen.

`Splitter` holds back whatever a read left unfinished, so `run` sees only whole characters and
sequences, and needs no state: one regular expression cuts its input up.
"""

import re

from termdeck.terminal.screen import Screen
from termdeck.terminal.sequences import LONGEST_SEQUENCE, LONGEST_STRING, Action, action_of
from termdeck.terminal.style import restyled

# Every control but ESC, CAN and SUB, which break a sequence off.
_INSIDE = r"\x00-\x17\x19\x1c-\x1f\x7f"
# `ESC ^ C` starts no string. It is the echo of a Ctrl+C that cut output off just after an ESC, and
# as a string it would swallow the prompt and all that follows.
_STRING_START = r"(?:[PX_]|\^(?!C))"
AFTER_ESCAPE = (
    rf"[{_INSIDE}]*+(?:"
    rf"\[[ -?{_INSIDE}]*+[@-~]?"
    r"|\][^\x07\x18\x1a\x1b]*+[\x07\x18\x1a]?"
    rf"|{_STRING_START}[^\x18\x1a\x1b]*+[\x18\x1a]?"
    rf"|[ -/{_INSIDE}]*+[0-~]?)"
)
# The first branch is only a quicker way to match the usual case of the second.
_TOKEN = re.compile(
    rf"([\x00-\x1f\x7f](?:\[(?<=\x1b\[)[0-?]*+[@-~]|(?<=\x1b){AFTER_ESCAPE}|(?<=\r)\n|))"
)
_OPEN_SEQUENCE = re.compile(rf"\x1b[{_INSIDE}]*+(?:\[[ -?{_INSIDE}]*+|[ -/{_INSIDE}]*+)".encode())
_OPEN_STRING = re.compile(
    rf"\x1b([{_INSIDE}]*+)(\][^\x07\x18\x1a]*+|{_STRING_START}[^\x18\x1a]*+)".encode()
)
_OPEN_CHARACTER = re.compile(rb"(?:[\xc2-\xf4]|[\xe0-\xf4][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})\Z")
_STRING_END = re.compile(rb"[\x07\x18\x1a\x1b]")
_CONTROLS = bytes((*range(0x1B), *range(0x1C, 0x20), 0x7F))
_NOT_CONTROLS = bytes(set(range(256)) - set(_CONTROLS))
_LONGEST_CACHED = 64
_MOST_CACHED = 16_384


class Splitter:
    def __init__(self, pending: bytes = b"") -> None:
        self.pending = bytearray(pending)

    def whole(self, data: bytes) -> bytes:
        """Join `data` to the bytes held back, and return the part that is complete."""
        if pending := self.pending:
            if len(pending) > LONGEST_SEQUENCE and pending[1] in b"]PX^_":
                if len(pending) > LONGEST_STRING:
                    # It is too long to keep. No command starts with `!`, so all of it is ignored.
                    pending[2:] = b"!"
                if not _STRING_END.search(data):
                    pending += data
                    return b""
            data = bytes(pending) + data
            pending.clear()
        start = data.rfind(b"\x1b")
        if start >= 0:
            if _OPEN_SEQUENCE.fullmatch(data, start):
                sequence = data[start:]
                pending += sequence.translate(None, _CONTROLS)[: LONGEST_SEQUENCE + 1]
                controls = sequence.translate(None, _NOT_CONTROLS)
                # Controls inside a sequence act at once. The ESC before them ends any open string.
                return data[: start + 1] + controls if controls else data[:start]
            if match := _OPEN_STRING.fullmatch(data, start):
                pending += b"\x1b" + match[2]
                return data[: match.end(1) if match[1] else start]
        if data[-1:] >= b"\x80" and (match := _OPEN_CHARACTER.search(data, max(0, len(data) - 3))):
            pending += match[0]
            return data[: match.start()]
        return data


def run(screen: Screen, data: bytes) -> None:
    run_text(screen, data.decode("utf-8", "replace"))


class _Actions(dict[str, Action]):
    """A cache that is far quicker to read than one that keeps an order of use."""

    def __missing__(self, token: str) -> Action:
        action = action_of(token)
        if len(token) < _LONGEST_CACHED:
            if len(self) >= _MOST_CACHED:
                self.clear()
            self[token] = action
        return action


_cached_action_of = _Actions().__getitem__


def run_text(screen: Screen, output: str) -> None:
    parts = _TOKEN.split(output)
    draw = screen.draw
    if parts[0]:
        draw(parts[0])
    actions = map(_cached_action_of, parts[1::2])
    for (function, arguments), text in zip(actions, parts[2::2], strict=True):
        if function is None:
            screen.pen = restyled(screen.pen, arguments)
        elif not arguments:
            function(screen)
        elif len(arguments) == 2:  # A call with a star takes twice as long.
            function(screen, arguments[0], arguments[1])
        elif len(arguments) == 1:
            function(screen, arguments[0])
        else:
            function(screen, *arguments)
        if text:
            draw(text)
