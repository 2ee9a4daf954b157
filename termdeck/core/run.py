"""What is stored about one execution of a plan: its steps, their attempts, and the evidence."""

from dataclasses import field
from enum import StrEnum

from termdeck.core.dataclass import dataclass
from termdeck.core.job import Job, Outcome
from termdeck.core.spending import Spending, total_spending


class StepState(StrEnum):
    """The task states of the A2A protocol."""

    SUBMITTED = "submitted"
    WORKING = "working"
    INPUT_REQUIRED = "input-required"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELED = "canceled"


class RunStatus(StrEnum):
    WORKING = "working"
    INPUT_REQUIRED = "input-required"
    """Nothing can go on until the user answers in the inbox."""
    PAUSED = "paused"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELED = "canceled"


class Phase(StrEnum):
    """How far an attempt has come."""

    EXECUTING = "executing"
    VALIDATING = "validating"
    REVIEWING = "reviewing"


class DoubtKind(StrEnum):
    """Why passing checks do not show that a step was done."""

    NO_CHECK = "no-check"
    GREEN_ALREADY = "green-already"
    SHARED_CHECK = "shared-check"
    EMPTY_DIFF = "empty-diff"
    LOST_LINES = "lost-lines"
    BUILD_EDITED = "build-edited"
    CHECK_CHANGED = "check-changed"
    UNCOMMITTED = "uncommitted"
    UNDOES_STEP = "undoes-step"


@dataclass
class RunOptions:
    """What `plan run` was asked for, with the settings filling the gaps. 0 is no limit."""

    dialect: str = ""
    """The dialect that the user named for the plan; "" lets the parser tell."""
    agent: str = ""
    model: str = ""
    fallback_agent: str = ""
    """Who takes over at a usage limit. Empty leaves that to the setting."""
    agent_command: str = ""
    interactive: bool = False
    permission: str = "edits"
    on_prompt: str = "deny"
    allow: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    default_checks: list[str] = field(default_factory=list)
    """The project's checks, which run for every step."""
    reviewer: str = ""
    review_command: str = ""
    no_review: bool = False
    attempts: int = 3
    jobs: int = 1
    fan_out: bool = False
    in_place: bool = False
    no_commit: bool = False
    no_hooks: bool = False
    idle_timeout: float = 0
    max_time: float = 0
    max_memory: int = 0
    """In megabytes."""
    max_cpu: float = 0
    """In seconds."""
    max_cost: float = 0
    max_tokens: int = 0
    until: float = 0
    """No attempt starts after this moment."""
    trust: bool = False
    """The user has agreed that the agents may trust the project's folder."""
    docker: str = ""
    """The image that workers and reviewers run in."""
    preserve_anthropic_api_key: bool = False


@dataclass
class CheckResult:
    command: str
    passed: bool
    exit_code: int | None = None
    output: str = ""
    """The last lines that it printed."""
    merged_onto: str = ""
    """The commit that the work was merged with first, if it was."""
    step: str = ""
    """The step that it ran for, if it reads `TERMDECK_STEP`."""
    excused: bool = False
    """It is the project's check, and failed in the same way before the step."""


@dataclass
class Doubt:
    """A reason to call the reviewer."""

    step: str
    kind: DoubtKind
    text: str
    """A clause for people, such as `tests/test_cart.py lost 455 lines`."""


@dataclass
class Review:
    step: str
    reviewer: str
    passed: bool | None
    """None when the reviewer gave no verdict."""
    text: str


@dataclass
class Evidence:
    changed: list[str] = field(default_factory=list)
    sensitive: list[str] = field(default_factory=list)
    """The test and build files among those."""
    ignored: list[str] = field(default_factory=list)
    """Files in the folder that no commit holds, since git ignores them."""
    altered: list[str] = field(default_factory=list)
    """The ignored files that the worker changed, and that could not be hidden from the checks."""
    amended: list[str] | None = None
    """The files that its checks rewrote, and then ran on again. None until they have run once."""
    plan_edited: bool = False
    """The worker changed the plan's file, and that was undone."""
    checks: list[CheckResult] = field(default_factory=list)
    doubts: list[Doubt] | None = None
    """Why its checks are not enough. None until they have passed and been weighed."""
    turned: dict[str, list[str]] = field(default_factory=dict)
    """For each step, its own checks that failed before the work and pass after it."""
    reviews: list[Review] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    entangled: list[str] = field(default_factory=list)
    """In place: files where it changed the user's uncommitted lines, so it made no commit."""
    merged_onto: str = ""
    """The commit that the work was merged with, because other steps finished meanwhile."""


@dataclass
class Attempt(Spending):
    """One try at a step. Its spending includes the reviewer's."""

    number: int
    agent: str
    """The agent's name, or the worker's shell command."""
    nonce: str
    started_at: float
    ended_at: float | None = None
    phase: Phase = Phase.EXECUTING
    counted: bool = True
    """False when it ended for a reason that spends no attempt, such as a rate limit."""
    squad: list[str] = field(default_factory=list)
    """The other steps that its worker was given."""
    shared_from: str = ""
    """When another step's worker was given this one too: that attempt, as `STEP/NUMBER`."""
    briefing: str = ""
    """What its worker was told of the earlier attempts."""
    reviewer: str = ""
    """The agent that its latest review was given to."""
    job: Job = field(default_factory=Job)
    before: list[CheckResult] = field(default_factory=list)
    """How its checks did without the step's work."""
    outcome: Outcome | None = None
    evidence: Evidence | None = None
    landed: str = ""
    """Empty until its work has landed. Then the run's new tip, or in place its checkpoint."""
    failure: str = ""
    """Why it did not finish the step. The first line sums it up."""


@dataclass
class StepRun:
    id: str
    title: str
    state: StepState = StepState.SUBMITTED
    activity: str = ""
    """A few words on what it is doing or waiting for, or why it ended."""
    verified: bool = False
    """It is `proven`, and none of its checks is `failing`."""
    proven: bool = False
    """Its work made a failing check pass and left no doubt, or a reviewer passed it."""
    grounds: str = ""
    """Why it is proven or not, as a clause. `verdict` is the one to show."""
    failing: list[str] = field(default_factory=list)
    """Its checks that do not pass on the run's tree, although it is done."""
    repairs: list[str] = field(default_factory=list)
    """The steps whose checks it broke. It was sent back, and must pass those too."""
    ticked: bool = False
    """The plan had it as done before the run."""
    skipped: bool = False
    approved: bool = False
    attempts: list[Attempt] = field(default_factory=list)
    extra_attempts: int = 0
    """The attempts that it gets beyond the limit: by a retry, or after another step failed it."""
    not_before: float = 0
    """Until when it waits for a limit or an outage to end."""
    session: str = ""
    """The session that shows its worker and checks now; "" when there is none."""
    lane: int | None = None
    """The number of the run's pane that it works in; None unless it is under way."""
    alone: bool = False
    """It works in the run's own folder, so nothing else may run."""
    base: str = ""
    """The commit, or in place the checkpoint, that its attempt started from."""
    work: str = ""
    """The commit of its work that has not landed. In place, the checkpoint before that work."""
    marked: list[str] = field(default_factory=list)
    """The files that its workers were given with conflicts to resolve."""
    commit: str = ""

    @property
    def spent(self) -> int:
        return sum(attempt.counted for attempt in self.attempts)

    @property
    def spending(self) -> Spending:
        return total_spending(self.attempts)

    @property
    def label(self) -> str:
        """The state to show to the user: `state`, or else `skipped` or `unverified`."""
        if self.skipped:
            return "skipped"
        unverified = self.state is StepState.COMPLETED and not (self.verified or self.ticked)
        return "unverified" if unverified else self.state

    @property
    def verdict(self) -> str:
        """Why a step that is done is verified or not, as a clause."""
        if self.failing:
            return f"`{self.failing[0]}` fails on the run's tree"
        return self.grounds

    def conclude(self) -> None:
        """Work out `verified` and `activity` again, after `proven` or `failing` has changed."""
        self.verified = self.proven and not self.failing
        doubt = self.verdict and f"unverified: {self.verdict}"
        self.activity = "verified" if self.verified else doubt

    @property
    def doubts(self) -> list[Doubt]:
        """Why its latest work needed a reviewer."""
        weighed = (one.evidence.doubts for one in reversed(self.attempts) if one.evidence)
        return [doubt for doubt in next(weighed, None) or () if doubt.step == self.id]


@dataclass
class Run(Spending):
    id: str
    title: str
    project: str
    """The root of the workspace that it was started in."""
    plan_file: str
    """The plan's absolute path. It is empty for a goal."""
    created_at: float
    options: RunOptions
    env: dict[str, str] = field(default_factory=dict)
    """The variables that are safe to write down. The keeper has the whole environment."""
    status: RunStatus = RunStatus.WORKING
    reason: str = ""
    """Why it stopped, and what to do."""
    ended_at: float | None = None
    folder: str = ""
    """Where the result is: its worktree, or in place the project."""
    branch: str = ""
    started_on: str | None = None
    """The branch that it lands on; "" for a detached HEAD, and None if that was not recorded."""
    pull_request: str = ""
    """The address of the one that `plan merge --pr` opened."""
    base: str = ""
    tip: str = ""
    """The commit that holds every finished step."""
    shown: str = ""
    """The commit that its worktree is known to hold."""
    checked: bool = False
    """Every finished step's checks have run on the tree as it is now."""
    merged_into: str = ""
    """The branch that `plan merge` has brought all its commits into."""
    lanes: list[str] = field(default_factory=list)
    """The sessions that its workers take turns in."""
    prepared: list[str] = field(default_factory=list)
    """The worktrees that have had their ignored files and the project's setup command."""
    limited_until: dict[str, float] = field(default_factory=dict)
    """For each agent that met a limit, the time from which it may be tried again."""
    stand_ins: list[str] = field(default_factory=list)
    """The agents that could take over, as found at the last limit."""
    taken_over: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """What the user has changed in its plan and its options since it began, in words."""
    plan_config: str = ""
    plan_digest: str = ""
    """A digest of the user's plan and plan config, as they were last read."""
    removed: list[StepRun] = field(default_factory=list)
    """The steps that were tried, and then taken out of the plan."""
    steps: list[StepRun] = field(default_factory=list)
    """In the plan's order."""

    @property
    def name(self) -> str:
        """The prefix of its panes' and checkpoints' names, and the `session` of its signals."""
        return f"run-{self.id}"

    @property
    def active(self) -> bool:
        return self.status in (RunStatus.WORKING, RunStatus.INPUT_REQUIRED)

    @property
    def done(self) -> int:
        return sum(step.state is StepState.COMPLETED for step in self.steps)

    @property
    def shortfall(self) -> str:
        """Why the run is no success, or "". The exit status and the API's status follow this."""
        if undone := len(self.steps) - self.done:
            return self.reason or f"{undone} of its steps {'is' if undone == 1 else 'are'} not done"
        if self.status is not RunStatus.COMPLETED:
            return self.reason or "its final checks have not run"
        doubtful = [
            f"{step.id} is unverified: {step.verdict or 'no check, no review'}"
            for step in self.steps
            if step.failing or (step.label == "unverified" and not self.options.no_review)
        ]
        more = [f"and {len(doubtful) - 3} more"] if len(doubtful) > 3 else []
        return "; ".join([*doubtful[:3], *more])


@dataclass(frozen=True)
class Decision:
    """A choice that a worker logged, for later workers and for people."""

    project: str
    run: str
    step: str
    text: str
    created_at: float
