"""Something that a session reported."""

from dataclasses import dataclass
from enum import StrEnum

ID_PREFIX = "sig-"


class SignalKind(StrEnum):
    APPROVAL = "approval"
    QUESTION = "question"
    COMPLETED = "completed"
    FAILED = "failed"
    PLAN_READY = "plan-ready"
    REVIEW_DONE = "review-done"
    STALLED = "stalled"
    EXITED = "exited"


@dataclass(kw_only=True)
class Particulars:
    """What is known of a request, and of the signal that it becomes."""

    tool: str = ""
    """What wants to run, in the agent's own word: `Bash`, `edit`.

    A question names one only if its answer grants something, as an approval does.
    """
    command: str = ""
    """The shell command, when the request is to run one."""
    paths: tuple[str, ...] = ()
    """The files, when the request is to read or change some."""
    diff: str = ""
    """The change, as a unified diff."""
    detail: str = ""
    """Anything else that helps to decide, such as the agent's reason."""
    choices: tuple[str, ...] = ()
    always: str = ""
    """What approving always would cover; empty when that is not offered."""
    source: str = ""
    """Where the text is from: `hook`, `event`, `log`, `report`, `screen` or `output`."""
    complete: bool = False
    """The text is known to be whole and exact, and to be all that is asked for."""


@dataclass
class Signal(Particulars):
    id: str
    session: str
    kind: SignalKind
    text: str
    """The command, the path, the question or the news. It is the program's own text: unsafe."""
    created_at: float
    pending: bool = False
    """It waits for an answer."""
    decision: str = ""
    """`approved`, `approved-always`, `denied`, `answered` or `gone`; empty while pending."""
    decided_by: str = ""
    """`user`, `pane` (typed at the program itself), or `policy` and the rule's number."""
    decided_at: float | None = None
    answer: str = ""
    """The choice or the words that termdeck delivered. Words for a plain program are not kept."""
