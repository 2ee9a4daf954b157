"""What ralph needs of whoever it works for: somewhere to report, and maybe someone to ask."""

from typing import Literal, Protocol

from termdeck.agents.request import Request
from termdeck.core.dataclass import dataclass
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.messages import ToolResult
from termdeck.ralph.outcomes import PromptEnd
from termdeck.ralph.tools.specs import CheckedCall

Phase = Literal[
    "observe", "plan", "tool", "verify", "compact", "checkpoint", "ralph", "done", "failed"
]


@dataclass(frozen=True)
class Consent:
    given: bool
    checkpoint_first: bool = False
    reason: str = ""
    always: bool = False
    """It also holds for what the request's `always` says."""


class User(Protocol):
    def approve(self, question: str, request: Request) -> Consent: ...

    def confirm(self, question: str, subject: str) -> bool:
        """A yes that only the user can give: no policy rule or plan answers for them."""

    def answer(self, question: str) -> str: ...


class Reporter:
    """Shows ralph's progress. Subclasses override the reports that they show."""

    def __init__(self) -> None:
        self.conversation: RalphConversation | None = None
        self.turn = 0

    def say(self, phase: Phase, text: str) -> None:
        """A line of progress."""

    def waiting(self) -> None:
        """The model is at work, with nothing to show."""

    def reasoning(self, piece: str) -> None:
        """A piece of the model's reasoning has arrived."""

    def streaming(self, phase: Phase, piece: str) -> None:
        """A piece of the model's reply has arrived."""

    def replied(self, phase: Phase, text: str) -> None:
        """The reply is complete."""

    def calling(self, call: CheckedCall) -> None:
        """A call is about to be carried out."""

    def previewed(self) -> None:
        """The user has seen the call's diff, in the question that asked for approval."""

    def called(self, call: CheckedCall, result: ToolResult) -> None:
        """A call has been carried out."""

    def stopped(self, call: CheckedCall, result: ToolResult) -> None:
        """A hard guardrail has stopped a call. Unless ralph is a worker, `ended` follows."""

    def refused(self, reason: str) -> None:
        """The work could not begin. The reason also goes to standard error."""

    def ended(self, ending: PromptEnd) -> None:
        self.say("failed" if ending.exit_code else "done", ending.text)
