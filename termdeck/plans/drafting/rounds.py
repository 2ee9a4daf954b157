"""Write, validate, criticise, and again: until the critic agrees or the rounds are spent."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Literal

from termdeck.plans.drafting.prompts import author_prompt, critic_prompt, objections_in, plan_in
from termdeck.plans.model import Plan
from termdeck.plans.parsing.plan import parse_plan
from termdeck.plans.parsing.source import PlanError

Role = Literal["author", "critic"]
Ask = Callable[[Role, int, str], Awaitable[str]]
"""Takes the round's number and a prompt, and gives the agent's report."""
Keep = Callable[[str, bool], Awaitable[None]]
"""Takes each version as soon as it is written, and whether it is the best so far."""


def plan_or_error(text: str) -> Plan | PlanError:
    try:
        return parse_plan(text)
    except PlanError as error:
        return error


async def refine(goal: str, draft: str, objections: str, rounds: int, ask: Ask, keep: Keep) -> str:
    """Returns the objections that remain to the best version; "" when there are none."""
    have_valid = bool(draft) and isinstance(await asyncio.to_thread(plan_or_error, draft), Plan)
    remaining = objections or "The author wrote no valid plan."
    for number in range(1, rounds + 1):
        written = plan_in(await ask("author", number, author_prompt(goal, draft, objections)))
        plan = await asyncio.to_thread(plan_or_error, written)
        if written:
            draft = written
            await keep(draft, isinstance(plan, Plan) or not have_valid)
        if isinstance(plan, PlanError):
            invalid = "\n".join(["The plan is not valid.", *map(str, plan.problems[:20])])
            objections = f"{invalid}\n\n{remaining}" if have_valid else invalid
            remaining = remaining if have_valid else invalid
            continue
        have_valid = True
        verdict = await ask("critic", number, critic_prompt(goal, draft, plan))
        if not (remaining := (objections := objections_in(verdict))):
            break
    return remaining
