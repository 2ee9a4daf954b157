from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class PlanSettings:
    """How plans are run. `termdeck plan run` overrides these. For any limit, 0 is none."""

    TABLE: ClassVar = "plans"

    agent: str = setting("", "The workers' agent. Empty takes the first that is installed.")
    jobs: int = setting(4, "How many steps may run at once.", least=1, most=32)
    attempts: int = setting(3, "How often a step is tried.", least=1, most=100)
    check: tuple[str, ...] = setting((), "The check that runs for every step, beside its own.")
    allow: tuple[str, ...] = setting(
        (),
        "Commands that workers may run besides the usual. A last `*` takes any arguments.",
    )
    idle_timeout: float = setting(900.0, "Seconds that a worker may be silent.", least=0)
    max_time: float = setting(7200.0, "Seconds that a worker or a check may take.", least=0)
    max_memory: int = setting(0, "Megabytes for a worker. 0 is 80% of this machine's.", least=0)
    max_cpu: float = setting(0.0, "Seconds of CPU that a worker may use.", least=0)
    reminder_seconds: float = setting(
        1200.0, "How often an interactive worker is told to stay on its step.", least=0
    )
    limit_wait_seconds: float = setting(
        60.0,
        "The first wait for an outage, or a limit with no stated end. It doubles four times.",
        least=0.1,
    )
    max_cost: float = setting(0.0, "Dollars that each project's runs may spend together.", least=0)
    max_daily_cost: float = setting(0.0, "Dollars that all runs may spend in one day.", least=0)
    max_tokens: int = setting(0, "Tokens that each project's runs may spend together.", least=0)


SECTION = PlanSettings
