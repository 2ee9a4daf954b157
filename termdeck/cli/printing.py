"""Results as text for people, and as JSON for programs."""

import json
import sys
from collections.abc import Sequence

from termdeck.core.text import one_line
from termdeck.ui.text.results import result_lines


def print_json(result: object) -> None:
    if result is not None:
        print(json.dumps(result, indent=2))


def print_result(result: object, columns: Sequence[str] = ()) -> None:
    if lines := result_lines(result, columns):
        print("\n".join(lines), flush=True)
    elif result == [] and columns and sys.stdout.isatty():
        print("There are none.")


def print_notice(text: str) -> None:
    print(f"termdeck: {one_line(text, 2000)}", file=sys.stderr)


def print_hanging(start: str, text: str) -> None:
    """Print `text` wrapped behind `start`. Into a pipe, it is not wrapped."""
    import shutil
    import textwrap

    columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    lines = textwrap.wrap(
        one_line(text, 999),
        max(20, columns - len(start)),
        break_long_words=False,
        break_on_hyphens=False,
    )
    print(start + ("\n" + " " * len(start)).join(lines))
