from pathlib import Path
from typing import Any

from termdeck.commands.context import Context
from termdeck.plans.parsing.plan import read_plan
from termdeck.plans.parsing.preview import preview


def plan_check(context: Context, file: str, plan_config: str | None) -> dict[str, Any]:
    folder = Path(context.cwd)
    return preview(read_plan(folder / file, folder / plan_config if plan_config else None))
