import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from termdeck.checkpoints.errors import AgentWorking, StalePreview
from termdeck.cli.call import CommandCall
from termdeck.cli.fronts.checkpoints import print_diff, print_diff_start, workspace_of
from termdeck.commands.revert_words import waiting_note
from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from termdeck.core.text import visible

_LOOK_SECONDS = 0.2
_ANSWER_BYTES = 100


def checkpoint_revert(call: CommandCall, undo: bool = False) -> None:
    given: dict[str, Any] = {"files_only": False, "undo": undo, "include": []} | call.arguments

    def show_diff(path: str) -> None:
        print_diff(call, call.run("checkpoint preview", given | {"diff": path})["patches"])

    while True:
        _wait(call, given["checkpoint"])  # The turn that is running will be the latest.
        preview = call.run("checkpoint preview", given, exact=True)
        given["checkpoint"] = preview["checkpoint"]
        _print(call, preview)
        if not preview["token"]:
            return
        print_diff_start(call, preview["patches"])
        answer = _answer("Go ahead? d shows the diff. [y/N/d] ", partial(show_diff, "."))
        if answer not in ("y", "yes"):
            raise TermdeckError("nothing was changed; answer y to go ahead")
        include = [*given["include"], *_included(preview["questions"], show_diff)]
        _wait(call, None)
        try:
            answers = {"token": preview["token"], "include": include}
            call.show(call.run("checkpoint apply", given | answers))
            return
        except (AgentWorking, StalePreview):
            print("The workspace has changed since that preview, so here is a new one.")


def checkpoint_undo(call: CommandCall) -> None:
    checkpoint_revert(call, undo=True)


def _print(call: CommandCall, preview: dict[str, Any]) -> None:
    text = "\n".join([preview["title"], *preview["lines"]])
    if call.machine:
        cure = " --file PATH"
        text = f"{call.machine}: " + text.replace(cure, f"{cure} --on {call.machine}")
    print(visible(text))


def _wait(call: CommandCall, checkpoint: str | None) -> None:
    told = False
    while names := call.run("checkpoint working", workspace_of(call) | {"checkpoint": checkpoint}):
        if not told:
            no_server = not is_locked(call.paths.server_lock)
            cure = " If it has finished, `termdeck server start` finds out." if no_server else ""
            print(f"{waiting_note(names)}{cure} Ctrl+C gives up.", file=sys.stderr, flush=True)
            told = True
        time.sleep(_LOOK_SECONDS)


def _included(questions: dict[str, str], show_diff: Callable[[str], None]) -> list[str]:
    """Ask about each unclear file. When the input ends, the rest stay as they are."""
    included: list[str] = []
    for at, (path, question) in enumerate(questions.items()):
        keys = "a takes all the rest, d shows the diff. [y/N/a/d] "
        answer = _answer(f"{visible(question)} {keys}", partial(show_diff, path))
        if answer is None:
            break
        if answer in ("a", "all"):
            return included + list(questions)[at:]
        if answer in ("y", "yes"):
            included.append(path)
    return included


def _answer(question: str, show_diff: Callable[[], None]) -> str | None:
    while True:
        print(question, end="", flush=True)
        line = sys.stdin.buffer.readline(_ANSWER_BYTES) if sys.stdin else b""
        if not (line.endswith(b"\n") and sys.stdin.isatty()):
            print()
        answer = decode(line, "standard input").strip().lower()
        if answer not in ("d", "diff"):
            return answer if line else None
        show_diff()
