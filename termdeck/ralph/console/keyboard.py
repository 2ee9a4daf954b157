"""The user at a terminal: the input box, and questions."""

import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.input.typeahead import get_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from wcwidth import wrap

from termdeck.agents.request import Request
from termdeck.core.signal import SignalKind
from termdeck.core.text import visible
from termdeck.ralph.console import inbox, status
from termdeck.ralph.console.colours import Paint
from termdeck.ralph.console.text_output import INDENT, diff_lines, folded
from termdeck.ralph.console.typeahead import typed_ahead
from termdeck.ralph.user import Consent

CHOICES = "[y/N/d(iff)/c(heckpoint+proceed)]"
CHOICES_WITH_ALWAYS = "[y/N/a(lways)/d(iff)/c(heckpoint+proceed)]"

_GUTTER = "┃ "
_PREVIEW_LINES = 8
_YES = ("y", "yes")


class ConsoleInput:
    def __init__(self) -> None:
        self._paint = Paint(sys.stderr)
        self._output = create_output(sys.stderr)
        if isinstance(self._output, Vt100_Output):
            self._output.enable_cpr = False
        self._ahead = ""
        self._box: PromptSession[str] = PromptSession(
            [("ansicyan", _GUTTER)],
            multiline=True,
            prompt_continuation=[("ansicyan", _GUTTER)],
            placeholder=[("dim", "Ask ralph to do something. /help lists the keys.")],
            key_bindings=_box_keys(),
            erase_when_done=True,
            enable_suspend=True,
            enable_open_in_editor=True,
            output=self._output,
        )
        self._box.app.terminal_size_polling_interval = None  # SIGWINCH is enough.

    def prompt(self) -> str:
        """Raises EOFError for Ctrl+D, and KeyboardInterrupt for Ctrl+C in an empty box."""
        self._print("")
        draft, self._ahead = (self._ahead + typed_ahead()).strip(), ""
        text = self._box.prompt(default=draft).strip()
        if text:
            self.echo(text)
        return text

    def echo(self, prompt: str) -> None:
        self._print(self._paint("strong", "> " + _indented(prompt)))

    def approve(self, question: str, request: Request) -> Consent:
        self._show(question, request.text, request.diff)
        if request.always:
            self._print(self._paint("ralph", _wrapped(f"{INDENT}Always: {request.always}")))
        choices = CHOICES_WITH_ALWAYS if request.always else CHOICES
        with self._blocked(request) as id:
            while True:
                reply = self._read(f"{choices} ", id, request)
                if isinstance(reply, inbox.InboxDecision):
                    return Consent(not reply.denied, reason=reply.text, always=reply.always)
                word = reply.lower()
                if word in ("d", "diff"):
                    self._print(*diff_lines(request.diff, self._paint) or ["There is no diff."])
                elif word in ("a", "always") and request.always:
                    return Consent(True, always=True)
                elif word in (*_YES, "c", "checkpoint"):
                    return Consent(True, checkpoint_first=word not in _YES)
                else:
                    said = "" if word in ("", "n", "no") else f"The user said: {reply}"
                    return Consent(False, reason=said)

    def confirm(self, question: str, subject: str) -> bool:
        """Ask for a yes. The inbox gets a question, since a policy could answer an approval."""
        self._show(question, subject)
        text = f"{question}\n{subject}"
        request = Request(SignalKind.QUESTION, text, tool="guardrail", choices=("Yes", "No"))
        with self._blocked(request) as id:
            reply = self._read("[y/N] ", id, request)
        return _said(reply).lower() in _YES

    def answer(self, question: str) -> str:
        request = Request(SignalKind.QUESTION, question)
        first, *rest = f"[ralph] {question}".split("\n")
        self._print(self._paint("ralph", _wrapped(first)), *(_wrapped(INDENT + x) for x in rest))
        with self._blocked(request) as id:
            reply = self._read("Your answer: ", id, request)
        return _said(reply)

    def _show(self, question: str, subject: str, diff: str = "") -> None:
        lines = (folded(line, sys.stderr) for line in visible(subject).split("\n"))
        preview = diff_lines(diff, self._paint, _PREVIEW_LINES)
        preview = preview or [INDENT + piece for pieces in lines for piece in pieces]
        self._print(self._paint("ralph", _wrapped(f"[ralph] {question}")), *preview)

    @contextmanager
    def _blocked(self, request: Request) -> Iterator[str]:
        kind = "question" if request.kind is SignalKind.QUESTION else "permission"
        # prompt_toolkit holds back the keys that arrived in the same read as the last Enter.
        late = "".join(key.data for key in get_typeahead(self._box.input))
        self._ahead += "".join(filter(str.isprintable, late)) + typed_ahead()
        status.report("blocked", request.text, kind)
        try:
            yield secrets.token_hex(8)
        finally:
            status.report("working")

    def _read(self, label: str, id: str, request: Request) -> str | inbox.InboxDecision:
        line: PromptSession[str | inbox.InboxDecision] = PromptSession(
            [("bold", label)], output=self._output, enable_suspend=True
        )

        async def follow_inbox() -> None:
            decided = await inbox.decision(id, request)
            if not line.app.is_done:
                word = "no" if decided.denied else decided.text or "yes"
                word = "always" if decided.always else word
                line.default_buffer.text = f"{visible(word)} (inbox)"
                line.app.exit(result=decided)

        def start() -> None:
            if status.in_a_pane():
                line.app.create_background_task(follow_inbox())

        try:
            reply = line.prompt(pre_run=start)
        except EOFError:
            return ""
        return reply.strip() if isinstance(reply, str) else reply

    def _print(self, *lines: str) -> None:
        print(*lines, sep="\n", file=sys.stderr, flush=True)


def _said(reply: str | inbox.InboxDecision) -> str:
    return reply if isinstance(reply, str) else "" if reply.denied else reply.text


def _indented(text: str) -> str:
    return visible(text).replace("\n", f"\n{INDENT}")


def _wrapped(text: str) -> str:
    width = max(len(INDENT) + 2, shutil.get_terminal_size().columns - 1)
    return "\n".join(wrap(visible(text), width, subsequent_indent=INDENT))


def _box_keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter")
    def send(event: KeyPressEvent) -> None:
        box = event.current_buffer
        if box.document.text_before_cursor.endswith("\\"):
            box.delete_before_cursor()
            box.insert_text("\n")
        elif box.text.strip():
            box.validate_and_handle()

    @keys.add("escape", "enter")
    @keys.add("c-j")
    def break_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    @keys.add("c-c")
    def clear(event: KeyPressEvent) -> None:
        if event.current_buffer.text:
            event.current_buffer.reset()
        else:
            event.app.exit(exception=KeyboardInterrupt)

    return keys
