"""`--output json`: one object a line."""

import json
from dataclasses import asdict
from datetime import UTC, datetime

from termdeck.ralph.messages import ToolResult
from termdeck.ralph.outcomes import PromptEnd, PromptOutcome
from termdeck.ralph.tools.specs import CheckedCall
from termdeck.ralph.user import Phase, Reporter


class JsonOutput(Reporter):
    def __init__(self) -> None:
        super().__init__()
        self._early: list[tuple[Phase, str]] = []
        """Lines held back until the conversation's id, which each one carries, is known."""

    def say(self, phase: Phase, text: str) -> None:
        self._early.append((phase, text))
        if self.conversation:
            self._catch_up()

    def refused(self, reason: str) -> None:
        self._catch_up()
        self.ended(PromptEnd(PromptOutcome.FAILED, reason))

    def replied(self, phase: Phase, text: str) -> None:
        self._print(phase, text, **self._spent())

    def called(self, call: CheckedCall, result: ToolResult) -> None:
        self._print(
            "tool", result.text, tool=call.spec.name, args=call.arguments, status=result.status
        )

    def stopped(self, call: CheckedCall, result: ToolResult) -> None:
        """The call's arguments are left out: they may hold the secret that it was stopped for."""
        self._print("tool", result.text, tool=call.spec.name, args={}, status=result.status)

    def ended(self, ending: PromptEnd) -> None:
        phase: Phase = "failed" if ending.exit_code else "done"
        self._print(phase, ending.text, status=ending.outcome, **self._spent())

    def _spent(self) -> dict[str, object]:
        if self.conversation is None:
            return {}
        model = self.conversation.start.get("model")
        return {"usage": asdict(self.conversation.usage), "model": model}

    def _catch_up(self) -> None:
        while self._early:
            self._print(*self._early.pop(0))

    def _print(self, phase: Phase, result: str, **more: object) -> None:
        line = {
            "turn": self.turn,
            "phase": phase,
            "tool": None,
            "args": None,
            "result": result,
            "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "session_id": self.conversation.id if self.conversation else None,
        }
        print(json.dumps(line | more), flush=True)
