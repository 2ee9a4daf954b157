"""Something that a session reported."""

from dataclasses import replace
from enum import StrEnum
from typing import Any

from termdeck.core.dataclass import dataclass
from termdeck.core.secrets import MASK, masked

ID_PREFIX = "sig-"
RECORDED_TEXT_LIMIT = 16_000
"""A diff can be megabytes, and all the recent signals stay in memory and go in one reply."""
TEXTS = ("text", "command", "diff", "plan", "detail", "always", "answer")

_CUT = " more characters\n"


class SignalKind(StrEnum):
    APPROVAL = "approval"
    QUESTION = "question"
    COMPLETED = "completed"
    FAILED = "failed"
    PLAN_READY = "plan-ready"
    REVIEW_DONE = "review-done"
    STALLED = "stalled"
    EXITED = "exited"


class Takes(StrEnum):
    """An answer that can be delivered. A choice always can, and `always` has its own field."""

    APPROVAL = "approval"
    DENIAL = "denial"
    REASON = "reason"
    """A denial carries words that say what to do instead."""
    FOLLOW_UP = "follow-up"
    """A denial cannot carry them, so they become the agent's next prompt."""
    WORDS = "words"
    SEVERAL = "several"


USUALLY_TAKES = {
    SignalKind.APPROVAL: (Takes.APPROVAL, Takes.DENIAL),
    SignalKind.QUESTION: (Takes.WORDS, Takes.DENIAL),
}


@dataclass(kw_only=True)
class Particulars:
    """What is known of a request, and of the signal that it becomes."""

    tool: str = ""
    """What wants to run, in the agent's own word: `Bash`, `edit`.

    A question names one only if its answer grants something, as an approval does.
    """
    mcp_tool: str = ""
    """An MCP server's tool as `mcp__SERVER__TOOL`, whatever the agent calls it."""
    subagent: str = ""
    """Which subagent asks; empty when the agent itself does."""
    command: str = ""
    """The shell command, when the request is to run one."""
    paths: tuple[str, ...] = ()
    """The files, when the request is to read or change some."""
    diff: str = ""
    """The change, as a unified diff."""
    changed: tuple[str, ...] = ()
    """Those of its files that have changed since the agent asked."""
    plan: str = ""
    """The plan that is proposed, as markdown."""
    detail: str = ""
    """Anything else that helps to decide, such as the agent's reason."""
    choices: tuple[str, ...] = ()
    takes: tuple[Takes, ...] = ()
    """With none of these and no choices, it can be answered only in its pane."""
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
    """The choices, words or reason that were delivered. Words for a plain program are not kept."""
    also_denies: tuple[str, ...] = ()
    """The ids of other waiting requests that the agent rejects when this one is denied."""
    caption: str = ""
    """The step and the agent that it is about, if it comes from a run."""

    @property
    def machine(self) -> str:
        """The other machine that it comes from. This one makes the id, so that cannot be forged."""
        return self.id.rpartition("/")[0]

    def for_the_record(self) -> "Signal":
        """A copy to store or to log. Only one that waits for an answer is kept as it was given."""
        words: dict[str, Any] = {name: recorded_text(getattr(self, name)) for name in TEXTS}
        copy = replace(self, **words, choices=tuple(map(recorded_text, self.choices)))
        copy.complete = self.complete and replace(copy, answer=self.answer) == self
        return copy

    def without_words(self) -> "Signal":
        """A copy that says only what kind it was, and who decided what."""
        words: dict[str, Any] = dict.fromkeys((*TEXTS, "subagent", "caption"), "")
        words["text"] = "(forgotten)"
        return replace(self, **words, choices=(), paths=(), changed=(), complete=False)


def recorded_text(text: str) -> str:
    """Its start, with secrets masked. Doing this again changes nothing."""
    cut = len(text) - RECORDED_TEXT_LIMIT
    if cut > 0 and not (cut < RECORDED_TEXT_LIMIT and text.endswith(_CUT)):
        return masked(f"{text[:RECORDED_TEXT_LIMIT]}\n… {cut}{_CUT}")
    return masked(text)


def is_abridged(text: str) -> bool:
    """Whether `recorded_text` has left something out of it."""
    return MASK in text or text.endswith(_CUT)
