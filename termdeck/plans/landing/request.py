"""What is to land, and how."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import field

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.core.session import Image
from termdeck.workspace.worktrees.listing import LinkedWorktree

LandingChecks = Mapping[tuple[str, str], Mapping[str, str]]
"""Each check's variables. The key is its command, and its step if its result depends on that."""


@dataclass(frozen=True)
class LandingWay:
    squash: bool = False
    keep: bool = False
    """The work stays on its own branch, and is not merged."""
    pr: bool = False
    push: bool = False
    message: str = ""
    no_check: bool = False
    no_hooks: bool = False

    def __post_init__(self) -> None:
        if self.pr and self.squash:
            raise UsageError("a pull request is squashed as it is merged; give --pr or --squash")


@dataclass(frozen=True)
class LandingWork:
    linked: LinkedWorktree
    """The worktree and its branch. The work lands on its `base`."""
    image: Image | None = None
    """The container image that it was written in. Its files may run only there."""
    env: Mapping[str, str] = field(default_factory=dict)
    """The variables that it was made with. The caller's replace those of the same name."""
    checks: LandingChecks = field(default_factory=dict)
    """The checks that must pass in addition to the project's."""
    began_at: str = ""
    """The commit that it started from, if that is known. What came before is the user's."""
    title: str = ""
    report: Callable[[], str] | None = None
    """Gives a pull request's text. Without it, the commits' messages do."""
    plan: str = ""
    """The path of a run's plan, which both the user and the run may have changed."""
    settle_plan: Callable[[bytes], bytes] = bytes
    """Makes the plan that lands from the user's, if the two conflict."""
    set_plan_aside: Callable[[str], AbstractContextManager[object]] = nullcontext
    """Takes an uncommitted plan out of the way of a commit that supersedes it."""
