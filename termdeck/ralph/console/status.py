"""Tell the terminal how ralph stands, by OSC 7501, and which conversation it has, by the title."""

import base64
import os
import sys

from termdeck.core.text import one_line


def in_a_pane() -> bool:
    return "TERMDECK_SESSION" in os.environ


def report(state: str, message: str = "", kind: str = "") -> None:
    fields = [f"state={state}", f"kind={kind}" if kind else "", "app=ralph"]
    if message:
        fields.append(f"msg={base64.b64encode(one_line(message, 400).encode()).decode()}")
    _send(f"7501;{':'.join(filter(None, fields))}")


def name_conversation(id: str) -> None:
    """Set the title, but only in a pane: termdeck restores it when ralph ends."""
    if in_a_pane():
        _send(f"2;ralph {id}")


def _send(body: str) -> None:
    # These two terminals would print the sequence as text.
    if sys.stderr.isatty() and os.environ.get("TERM") not in ("dumb", "linux"):
        sys.stderr.write(f"\x1b]{body}\x1b\\")
        sys.stderr.flush()
