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
