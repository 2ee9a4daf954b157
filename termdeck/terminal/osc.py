"""Operating system commands: titles, links, the clipboard, notices and status reports."""

import binascii
import re
from functools import lru_cache

from termdeck.core.text import one_line
from termdeck.terminal import replies
from termdeck.terminal.effects import (
    Clipboard,
    Directory,
    KeyAnswer,
    Notice,
    ProgramReport,
    ProgressBar,
    PromptMark,
)
from termdeck.terminal.screen import Screen
from termdeck.terminal.style import linked

_LONGEST_LINK = 2083
_LONGEST_STATUS = 4096
_STATES = ("idle", "working", "done", "blocked", "error")
_KINDS = ("permission", "question", "auth")
_STATUS_REPLY = f"\x1b]7501;?:states={','.join(_STATES)}:kinds={','.join(_KINDS)}\x1b\\"
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")
_NOT_GRAPHIC = re.compile("[^!-~]+")


def run(screen: Screen, body: str, terminator: str) -> None:
    number, _, text = body.partition(";")
    match number:
        case "0" | "1" | "2":
            if number != "2":
                screen.set_icon_name(one_line(text))
            screen.set_title(text)
        case "8":
            screen.pen = linked(screen.pen, _link(text) if len(text) < 2 * _LONGEST_LINK else "")
        case "7501":
            if text.partition(":")[0] == "?":
                screen.write_process_input(_STATUS_REPLY)
            elif status := _status(text):
                screen.effects.append(status)
        case "133" if text[:1].isalpha() and text[1:2] in ("", ";"):
            screen.effects.append(PromptMark(text[0]))
            # `k=s` and `k=c` are the prompts of a command's further lines.
            if text[0] == "A" and not re.search(";k=[sc]", text):
                screen.mark_prompt()
                screen.prompt_marked = True
        case "7" if path := _directory(text):
            screen.effects.append(Directory(path))
        case "9" if bar := re.match(r"4(?:;([0-4])?)?(;|$)", text):
            screen.effects.append(ProgressBar(running=bar[1] in ("1", "3")))
        # Any other number after OSC 9 is another of ConEmu's commands.
        case "9" if not re.match(r"\d+(;|$)", text) and (notice := one_line(text, 500)):
            screen.effects.append(Notice(notice))
        case "777" if text.startswith("notify;"):
            notice = ": ".join(filter(None, text.split(";", 2)[1:]))
            screen.effects.append(Notice(one_line(notice, 500)))
        case "777" if text in ("termdeck;key-used", "termdeck;key-unused"):
            screen.effects.append(KeyAnswer(used=text.endswith("-used")))
        # A request to read the clipboard is "?", which is not base64.
        case "52" if copied := _from_base64(text.partition(";")[2]):
            screen.effects.append(Clipboard(copied.decode(errors="replace")))
        case "4":
            values = text.split(";", 512)
            for index, value in zip(values[::2], values[1::2], strict=False):
                if value == "?" and re.fullmatch("[0-9]{1,3}", index) and int(index) < 256:
                    replies.palette_colour(screen, int(index), terminator)
        case "10" | "11" | "12":
            known = screen.colours
            slots = {10: known.foreground, 11: known.background}
            slots[12] = known.cursor or known.foreground
            for slot, value in enumerate(text.split(";", 3), int(number)):
                if value == "?":
                    replies.colour(screen, str(slot), slots.get(slot), terminator)


@lru_cache(maxsize=64)
def _link(text: str) -> str:
    """`parameters;URI` in graphic ASCII only, since it is sent on to the user's terminal."""
    parameters, _, uri = text.partition(";")
    if len(uri) > _LONGEST_LINK:
        return ""
    uri = _NOT_GRAPHIC.sub(lambda match: "%" + match[0].encode().hex("%").upper(), uri)
    named = re.search(r"(?:^|:)(id=[!-9<-~]{1,100})(?::|$)", parameters)
    return f"{named[1] if named else ''};{uri}" if 0 < len(uri) <= _LONGEST_LINK else ""


def _directory(url: str) -> str:
    from urllib.parse import unquote

    match = re.fullmatch("(file|kitty-shell-cwd)://[^/]*(/.{0,4096})", url)
    if not match:
        return ""
    path = unquote(match[2]) if match[1] == "file" else match[2]
    return "" if _CONTROL.search(path) else path


def _from_base64(text: str) -> bytes | None:
    text = text.replace("\r", "").replace("\n", "")
    try:
        return binascii.a2b_base64(text + "=" * (-len(text) % 4), strict_mode=True)
    except ValueError:
        return None


def _status_text(coded: str, limit: int) -> str | None:
    data = _from_base64(coded)
    if data is None or len(data) > limit:
        return None
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return None
    return None if _CONTROL.search(text) else text


def _status(text: str) -> ProgramReport | None:
    """The report, or None: an invalid one is dropped whole."""
    if len(text) + len("\x1b]7501;\x1b\\") > _LONGEST_STATUS or _NOT_GRAPHIC.search(text):
        return None
    fields = dict(field.partition("=")[::2] for field in text.split(":"))
    state, kind = fields.get("state", ""), fields.get("kind", "")
    title = _status_text(fields.get("title", ""), 192)
    message = _status_text(fields.get("msg", ""), 2048)
    if state not in (*_STATES, "clear") or title is None or message is None:
        return None
    kind = kind if state == "blocked" and kind in _KINDS else ""
    return ProgramReport(state, kind, fields.get("id", ""), fields.get("app", ""), title, message)
