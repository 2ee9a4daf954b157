"""The bytes from the user's terminal, as events."""

import codecs
import re
import time
from collections.abc import Callable

from termdeck.terminal import input_sequences
from termdeck.terminal.events import InputEvent, Key, Paste

PASTE_LIMIT = 16 << 20

_PASTE_START, _PASTE_END = b"\x1b[200~", b"\x1b[201~"
# The beginnings of a terminal's replies. Anything else after ESC ], P or _ is a key with Alt.
_STRING = rb"(?:\]\d{1,4};|P(?:[>!]\||[01][+$]r)|_G)[ -~]{0,4096}+"
_SEQUENCE = re.compile(
    rb"\x1b(?:\[M(?P<mouse>[ -\xff]{3})"
    rb"|\[\[(?P<console>[A-E])"
    rb"|\[(?P<rxvt>\d{1,2})\$"
    rb"|\[(?!M|\[)(?P<parameters>[ -?]{0,128}+)(?P<final>[@-~])"
    rb"|O(?P<modifier>\d?)(?P<letter>[A-FHMP-SXa-dj-y])"
    rb"|(?P<string>%s)(?:\x07|\x1b\\))" % _STRING
)
# These are keys if nothing follows at once, and otherwise the start of a sequence.
_AMBIGUOUS = re.compile(rb"\x1b(?:\[\[?|O\d?|\]\d{0,4}|P(?:[>!]|[01][+$]?)?|_G?|)")
# These cannot be keys, so wait for the rest however slow the link is.
_UNFINISHED = re.compile(rb"\x1b(?:\[M[ -\xff]{0,2}|\[[ -?]{1,128}|%s\x1b?)" % _STRING)
_LONGEST_UNFINISHED = 4200
_STALLED_SECONDS = 2.0
_LONGEST_KEY = 16


class InputDecoder:
    def __init__(
        self, clock: Callable[[], float] = time.monotonic, erases_with_ctrl_h: bool = False
    ) -> None:
        """With `erases_with_ctrl_h`, Backspace arrives as the byte that usually means Ctrl+H."""
        self._clock, self._erases_with_ctrl_h = clock, erases_with_ctrl_h
        self._pasted_at = 0.0
        self._held = b""
        self._paste: bytearray | None = None
        self._refused = False

    @property
    def pending(self) -> bool:
        """Whether bytes wait that `flush` would turn into keys."""
        return self._paste is None and _AMBIGUOUS.fullmatch(self._held) is not None

    def flush(self) -> list[InputEvent]:
        """Nothing more came: a waiting ESC was the Esc key, or Alt."""
        if not self.pending:
            return []
        held, self._held = self._held, b""
        keys = [input_sequences.character_key(char) for char in held.decode()]
        return [input_sequences.with_alt(keys[1]), *keys[2:]] if len(keys) > 1 else [keys[0]]

    def feed(self, data: bytes) -> list[InputEvent]:
        events: list[InputEvent] = []
        if self._paste is not None and self._is_key_after_lost_end(data):
            last, self._held = self._held + _PASTE_END, b""
            self._read_paste(self._paste, last, 0, events)
        data, self._held = self._held + data, b""
        at = 0
        while at < len(data):
            if self._paste is not None:
                at = self._read_paste(self._paste, data, at, events)
            elif data[at] == 0x1B:
                at = self._read_escape(data, at, events)
            else:
                at = self._read_text(data, at, events)
        return events

    def _is_key_after_lost_end(self, data: bytes) -> bool:
        """A paste with no end mark must not swallow the keyboard.

        Silence alone does not end it: on a link that stalled, its rest would be typed as commands.
        """
        stalled = self._clock() - self._pasted_at > _STALLED_SECONDS
        return stalled and len(data) <= _LONGEST_KEY and _PASTE_END not in self._held + data

    def _read_text(self, data: bytes, at: int, events: list[InputEvent], alt: bool = False) -> int:
        end = data.find(b"\x1b", at)
        last = end < 0
        end = len(data) if last else end
        text, used = codecs.utf_8_decode(data[at:end], "replace", not last)
        if self._erases_with_ctrl_h:
            text = text.replace("\b", "\x7f")
        if alt and text:
            events.append(input_sequences.with_alt(input_sequences.character_key(text[0])))
            text = text[1:]
        events += map(input_sequences.character_key, text)
        # Hold back a character that the read cut in two, with the ESC that stands for its Alt.
        self._held = data[at - 1 if alt and not used else at + used : end]
        return end

    def _read_escape(self, data: bytes, at: int, events: list[InputEvent]) -> int:
        if data.startswith(_PASTE_START, at):
            self._paste, self._refused, self._pasted_at = bytearray(), False, self._clock()
            return at + len(_PASTE_START)
        if match := _SEQUENCE.match(data, at):
            if event := _event(match):
                events.append(event)
            return match.end()
        if len(data) - at < _LONGEST_UNFINISHED and (
            _AMBIGUOUS.fullmatch(data, at) or _UNFINISHED.fullmatch(data, at)
        ):
            self._held = data[at:]
            return len(data)
        if data[at + 1] == 0x1B:
            events.append(Key("esc"))
            return at + 1
        return self._read_text(data, at + 1, events, alt=True)

    def _read_paste(self, paste: bytearray, data: bytes, at: int, events: list[InputEvent]) -> int:
        self._pasted_at = self._clock()
        end = _paste_end(data, at)
        closed = end >= 0
        if not closed:
            # The end mark may be split across reads.
            end = max(at, len(data) - len(_PASTE_END) + 1)
            self._held = data[end:]
        self._refused = self._refused or len(paste) + end - at > PASTE_LIMIT
        if self._refused:
            paste.clear()
        else:
            paste += data[at:end]
        if not closed:
            return len(data)
        events.append(Paste(bytes(paste), self._refused))
        self._paste = None
        return end + len(_PASTE_END)


def _paste_end(data: bytes, at: int) -> int:
    """Where the paste ends: at the last end mark before another paste starts.

    An earlier mark was part of the pasted text. If it ended the paste, the rest would be typed as
    keys.
    """
    first = data.find(_PASTE_END, at)
    if first < 0:
        return first
    following = data.find(_PASTE_START, first)
    return data.rfind(_PASTE_END, first, following if following >= 0 else len(data))


def _event(match: re.Match[bytes]) -> InputEvent | None:
    if match["final"]:
        return input_sequences.csi_event(match["parameters"].decode(), match["final"].decode())
    if match["letter"]:
        return input_sequences.ss3_key(match["modifier"].decode(), match["letter"].decode())
    if match["mouse"]:
        code, x, y = (value - 32 for value in match["mouse"])
        return input_sequences.mouse(code, x, y, released=False)
    if match["rxvt"]:
        return input_sequences.csi_event(match["rxvt"].decode(), "$")
    if match["console"]:
        return Key(f"f{match['console'][0] - 64}")
    return input_sequences.colour_report(match[0])
