"""All that another machine is told of a session, apart from its screen."""

import os
from typing import Annotated, Any, Literal

import msgspec

from termdeck.core.dataclass import dataclass
from termdeck.core.session import EndReason, State
from termdeck.deck.deck import Deck
from termdeck.deck.facts import AtReset, Attention
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.machines.messages import Amount, Count, Id, Side, Time
from termdeck.turns.usage import UsageMeter

TEXT_LIMIT = 300
PROMPT_LIMIT = 4000

_Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]


@dataclass(frozen=True)
class Likeness:
    """A field that has the name of one in `Facts`, `Figures` or `SessionRecord` means the same."""

    name: str = "session"
    named: bool = False
    topic: str = ""
    title: str = ""
    caption: str = ""
    agent: str = "shell"
    is_agent: bool = False
    is_shell: bool = False
    has_log: bool = False
    worker: bool = False
    guarded: bool = False
    cwd: str = ""
    project_id: Id | None = None
    project_name: str = ""
    conversation: str | None = None
    image: str | None = None
    launches: Count = 0
    pid: Count | None = None
    columns: Side = 80
    lines: Side = 24
    ports: Annotated[tuple[_Port, ...], msgspec.Meta(max_length=100)] = ()

    state: State = State.UNKNOWN
    attention: Attention | None = None
    unseen: bool = False
    asleep: bool = False
    notice: str = ""
    exit_code: Annotated[int, msgspec.Meta(ge=-255, le=255)] | None = None
    end_reason: EndReason | None = None
    failure: str = ""
    trouble: str = ""
    at_reset: AtReset | None = None
    waits_on_limit: bool = False
    was_cut_off: bool = False

    created_at: Time = 0
    state_since: Time = 0
    prompted_at: Time = 0
    ended_at: Time | None = None
    resets_at: Time | None = None

    branch: str = ""
    worktree: str = ""
    added: Count = 0
    removed: Count = 0
    prompt: str = ""
    last_words: str = ""
    activity: str = ""
    job: str = ""
    queued: Count = 0
    requests: Count = 0
    held: Count = 0
    held_for: str = ""

    comparison: str = ""
    check: Literal["", "running", "passed", "failed", "none"] = ""
    files: Count = 0
    """`comparison`, `check` and `files` come from its `Candidate`, if it is in a comparison."""

    cpu_percent: Amount = 0
    memory_bytes: Count = 0
    processes: Count = 0
    tokens: Count | None = None
    cost_usd: Amount | None = None
    estimated_tokens: Count = 0
    unpriced_tokens: Count = 0
    warning: str = ""
    context: tuple[Count, Count, bool] = (0, 0, False)


FROM_RECORD = (
    *("name", "named", "worker", "conversation", "launches", "columns", "lines"),
    *("exit_code", "end_reason", "failure", "created_at", "ended_at"),
)
FROM_SESSION = (
    *("title", "caption", "guarded", "ports", "state", "state_since", "unseen", "notice"),
)
FROM_FACTS = (
    *("branch", "worktree", "added", "removed", "prompt", "prompted_at", "last_words"),
    *("activity", "job", "queued", "held", "held_for", "requests", "at_reset"),
)
FROM_FIGURES = (
    *("cpu_percent", "memory_bytes", "processes", "tokens", "cost_usd", "estimated_tokens"),
    *("unpriced_tokens", "warning"),
)
_WORKED_OUT = (
    "topic",
    "is_agent",
    "is_shell",
    "attention",
    "asleep",
    "trouble",
    "resets_at",
    "has_log",
    "pid",
    "was_cut_off",
)


def likeness_of(deck: Deck, session: Session) -> dict[str, Any]:
    """The fields of its `Likeness`."""
    record, facts, figures = session.record, session.facts, deck.part(UsageMeter).of(session.id)
    project = deck.part(Projects).known.get(record.project)
    sources = (
        (record, FROM_RECORD),
        (session, FROM_SESSION + _WORKED_OUT),
        (facts, FROM_FACTS),
        (figures, FROM_FIGURES),
    )
    return {name: getattr(source, name) for source, names in sources for name in names} | {
        "agent": session.profile.name,
        "cwd": session.folder,
        "waits_on_limit": bool(session.limit),
        "project_id": record.project or None,
        "project_name": project.name if project else os.path.basename(record.cwd),
        "image": record.image.name if record.image else None,
        "prompt": facts.prompt[:PROMPT_LIMIT],
        "last_words": facts.last_words[:TEXT_LIMIT],
        "activity": facts.activity[:TEXT_LIMIT],
        "context": (figures.context.tokens, figures.context.size, figures.context.estimated),
    }
