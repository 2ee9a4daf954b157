"""The settings of one project."""

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class ProjectSettings:
    """What holds for one project. `termdeck init` stores the same keys."""

    default_agent: str | None = setting(None, "The agent of its new sessions and its plans.")
    check: tuple[str, ...] | None = setting(
        None, "The check that runs for every step, beside its own."
    )
    setup: str | None = setting(None, "A command to run in each new worktree, before its agent.")
    layout: str | None = setting(None, "The layout that it opens with when it has no pane.")
    worktree_layout: str | None = setting(None, "The layout to bring up in each new worktree.")
    max_cost: float | None = setting(None, "Dollars that its runs may spend together.", least=0)
    max_tokens: int | None = setting(None, "Tokens that its runs may spend together.", least=0)
