from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class PlanSettings:
    """How plans are run. The options of `termdeck plan run` override these settings. Unless it
    says otherwise, a limit of 0 means no limit."""

    TABLE: ClassVar = "plans"

    agent: str = setting("", "The workers' agent. The default is the first one that is installed.")
    jobs: int = setting(4, "How many steps may run at once.", least=1, most=32)
    attempts: int = setting(3, "How many times a step is tried.", least=1, most=100)
    check: tuple[str, ...] = setting(
        (),
        "Commands that must pass after every step of a plan, in addition to the step's own checks.",
    )
    allow: tuple[str, ...] = setting(
        (),
        "Further commands that workers may run without asking. A final `*` stands for "
        "any arguments.",
    )
    idle_timeout: float = setting(900.0, "Seconds that a worker may be silent.", least=0)
    max_time: float = setting(7200.0, "Seconds that a worker or a check may take.", least=0)
    max_memory: int = setting(
        0, "The megabytes of memory that a worker may use. 0 means 80% of this machine's.", least=0
    )
    max_cpu: float = setting(0.0, "Seconds of CPU that a worker may use.", least=0)
    reminder_seconds: float = setting(
        1200.0, "How often an interactive worker is told to stay on its step.", least=0
    )
    limit_wait_seconds: float = setting(
        60.0,
        "How long to wait after an outage, or a usage limit with no stated end. The "
        "wait doubles with each try, up to 16 times this.",
        least=0.1,
    )
    max_cost: float = setting(
        0.0, "The most that one project's runs may spend together, in dollars.", least=0
    )
    max_daily_cost: float = setting(
        0.0, "The most that all runs may spend in one day, in dollars.", least=0
    )
    max_tokens: int = setting(
        0, "The most tokens that one project's runs may use together.", least=0
    )


SECTION = PlanSettings
