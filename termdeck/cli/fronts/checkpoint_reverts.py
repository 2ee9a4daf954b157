import sys
import time
from dataclasses import replace
from typing import Any

from termdeck.checkpoints.diffs import Diff
from termdeck.checkpoints.errors import AgentWorking, StalePreview
from termdeck.checkpoints.history import CheckpointHistory
from termdeck.cli.call import CommandCall
from termdeck.cli.fronts.checkpoints import history_of, print_diff, print_diff_start
from termdeck.commands.handlers.checkpoint_reverts import (
    ProposedRevert,
    last_turn,
    propose,
    working_sessions,
)
from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError
from termdeck.core.locks import is_locked
from termdeck.ui.text.checkpoints import (
    proposal_lines,
    proposal_title,
    unclear_question,
    waiting_note,
)
from termdeck.ui.text.spans import plain

_LOOK_SECONDS = 0.2
_ANSWER_BYTES = 100


def checkpoint_revert(call: CommandCall, undo: bool = False) -> None:
    given: dict[str, Any] = {"files_only": False, "undo": undo, "include": []} | call.arguments
    with history_of(call) as history:
        if given["checkpoint"] is None:
            _wait(call, history)  # The turn that is running will be the latest.
            given["checkpoint"] = last_turn(history, given["session"])
        history.resolve(given["checkpoint"])  # A mistyped name is refused before any waiting.
        asked = {
            name: given[name] for name in ("checkpoint", "file", "files_only", "undo", "include")
        }
        while True:
            _wait(call, history)
            proposal = propose(call.context(), history, **asked)
            print(proposal_title(proposal), *map(plain, proposal_lines(proposal)), sep="\n")
            if not proposal:
                return
            print_diff_start(call, proposal.preview.diff)
            if not _agreed(call, proposal.preview.diff):
                raise TermdeckError("nothing was changed; answer y to go ahead")
            include = [*given["include"], *_included(call, proposal)]
            _wait(call, history)
            try:
                answers = {"token": proposal.token, "include": include}
                call.show(call.run("checkpoint apply", given | answers))
                return
            except (AgentWorking, StalePreview):
                print("The workspace has changed since that preview, so here is a new one.")


def checkpoint_undo(call: CommandCall) -> None:
    checkpoint_revert(call, undo=True)


def _wait(call: CommandCall, history: CheckpointHistory) -> None:
    context, told = call.context(), False
    while names := working_sessions(context, history):
        if not told:
            no_server = not is_locked(call.paths.server_lock)
            cure = " If it has finished, `termdeck server start` finds out." if no_server else ""
            print(f"{waiting_note(names)}{cure} Ctrl+C gives up.", file=sys.stderr, flush=True)
            told = True
        time.sleep(_LOOK_SECONDS)


def _agreed(call: CommandCall, diff: Diff) -> bool:
    return _answer(call, "Go ahead? d shows the diff. [y/N/d] ", diff) in ("y", "yes")


def _included(call: CommandCall, proposal: ProposedRevert) -> list[str]:
    """Ask about each unclear file. When the input ends, the rest stay as they are."""
    preview = proposal.preview
    places = [str(preview.diff.objects.root / change.path) for change in preview.unclear]
    included: list[str] = []
    for at, change in enumerate(preview.unclear):
        keys = "a takes all the rest, d shows the diff. [y/N/a/d] "
        diff = replace(preview.diff, changes=(change,))
        answer = _answer(call, f"{unclear_question(proposal, change)} {keys}", diff)
        if answer is None:
            break
        if answer in ("a", "all"):
            return included + places[at:]
        if answer in ("y", "yes"):
            included.append(places[at])
    return included


def _answer(call: CommandCall, question: str, diff: Diff) -> str | None:
    while True:
        print(question, end="", flush=True)
        line = sys.stdin.buffer.readline(_ANSWER_BYTES) if sys.stdin else b""
        if not (line.endswith(b"\n") and sys.stdin.isatty()):
            print()
        answer = decode(line, "standard input").strip().lower()
        if answer not in ("d", "diff"):
            return answer if line else None
        print_diff(call, diff)
