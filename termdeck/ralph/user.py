"""What ralph needs of whoever it works for: somewhere to report, and maybe someone to ask."""

from dataclasses import dataclass
from typing import Literal, Protocol

from termdeck.agents.request import Request
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.endings import PromptEnd
from termdeck.ralph.messages import ToolResult
from termdeck.ralph.tools.specs import Checked

Phase = Literal[
    "observe", "plan", "tool", "verify", "compact", "checkpoint", "ralph", "done", "failed"
]


@dataclass(frozen=True)
class Consent:
    given: bool
    checkpoint_first: bool = False
    reason: str = ""


class User(Protocol):
    def approve(self, question: str, request: Request) -> Consent: ...

    def confirm(self, question: str, subject: str) -> bool:
        """A yes that only the user can give: no policy rule or plan answers for them."""

    def answer(self, question: str) -> str: ...


class Reporter:
    """The default for each report is to show nothing."""

    def __init__(self) -> None:
        self.conversation: RalphConversation | None = None
        self.turn = 0

    def say(self, phase: Phase, text: str) -> None:
        """A line of progress."""

    def waiting(self) -> None:
        """The model is at work, with nothing to show."""

    def reasoning(self, piece: str) -> None:
        """A piece of its thoughts."""

    def streaming(self, phase: Phase, piece: str) -> None:
        """A piece of its reply."""

    def replied(self, phase: Phase, text: str) -> None:
        """The whole of it."""

    def calling(self, call: Checked) -> None:
        """A call is about to be carried out."""

    def previewed(self) -> None:
        """The user has been shown it in a question."""

    def called(self, call: Checked, result: ToolResult) -> None:
        """It has been."""

    def stopped(self, call: Checked, result: ToolResult) -> None:
        """A hard guardrail has kept it from that. The ending follows, and says why."""

    def refused(self, reason: str) -> None:
        """The work could not begin. The reason also goes to standard error."""

    def ended(self, ending: PromptEnd) -> None:
        self.say("failed" if ending.exit_code else "done", ending.text)
