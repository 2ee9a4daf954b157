"""Where a run keeps its files. None of them is in the user's repository."""

from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.paths import Paths
from termdeck.core.run import Attempt, StepRun

EDITED_PLAN = "plan.edited.md"
"""In an attempt's folder: the plan as its worker left it."""


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @classmethod
    def of(cls, paths: Paths, run: str) -> "RunFolder":
        return cls(paths.data / "runs" / run)

    @property
    def request(self) -> Path:
        return self.path / "request.json"

    @property
    def events(self) -> Path:
        return self.path / "events.jsonl"

    @property
    def raw_transcript(self) -> Path:
        return self.path / "transcript.raw.txt"

    @property
    def clean_transcript(self) -> Path:
        return self.path / "transcript.clean.txt"

    @property
    def summary(self) -> Path:
        return self.path / "summary.md"

    @property
    def diff(self) -> Path:
        return self.path / "diff.patch"

    @property
    def plan(self) -> Path:
        """The driver's own copy, ticked as steps finish."""
        return self.path / "plan.md"

    @property
    def exposed_plan(self) -> Path:
        """The user's plan as it was after the last attempt during which it changed."""
        return self.path / "plan.exposed.md"

    def attempt(self, step: StepRun, attempt: Attempt) -> Path:
        """Holds `diff.patch`, `output.txt`, and a folder for each worker and reviewer."""
        return self.path / "steps" / (attempt.shared_from or f"{step.id}/{attempt.number}")

    def began(self, step: StepRun) -> Path:
        """An empty file whose modification time says when the step's work began."""
        return self.path / "steps" / step.id / "began"

    def workplace(self, step: StepRun) -> Path:
        """Holds what the driver keeps about the folder that the step works in."""
        return self.path / "workplaces" / ("main" if step.alone else f"lane-{step.lane}")

    def patch(self, step: StepRun, attempt: Attempt) -> Path:
        return self.attempt(step, attempt) / "diff.patch"
