"""Questions for a person at a terminal."""

import sys

from termdeck.core.text import one_line


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def ask(question: str, default: str = "") -> str:
    offer = f" [{one_line(default)}]" if default else ""
    try:
        return input(f"{question}{offer}: ").strip() or default
    except EOFError:
        raise KeyboardInterrupt from None


def agreed(question: str) -> bool:
    return ask(f"{question} (y/N)").lower() in ("y", "yes")
