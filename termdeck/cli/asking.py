"""Questions for a person at a terminal."""

import sys

from termdeck.core.text import one_line


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str, default: str = "") -> str:
    try:
        return input(f"{question}{f' [{one_line(default)}]' * bool(default)}: ").strip() or default
    except EOFError:
        raise KeyboardInterrupt from None


def agreed(question: str) -> bool:
    return ask(f"{question} (y/N)").lower() in ("y", "yes")
