"""The settings of one project."""

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class ProjectSettings:
    """Settings for one project. NAME is the project's name, id or folder. `termdeck init` stores
    the same settings."""

    default_agent: str | None = setting(
        None, "The default agent for the project's new sessions and plans."
    )
    check: tuple[str, ...] | None = setting(
        None,
        "Commands that must pass after every step of a plan, in addition to the step's own checks.",
    )
    setup: str | None = setting(
        None, "A command to run in each new worktree, before the agent starts."
    )
    layout: str | None = setting(
        None, "The layout to open when you switch to the project and it has no panes."
    )
    worktree_layout: str | None = setting(None, "The layout to bring up in each new worktree.")
    max_cost: float | None = setting(
        None, "The most that the project's runs may spend together, in dollars.", least=0
    )
    max_tokens: int | None = setting(
        None, "The most tokens that the project's runs may use together.", least=0
    )
