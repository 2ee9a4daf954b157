"""Carry out the calls of one reply, in order, saving each result as it comes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from termdeck.core.conversation import ToolStatus
from termdeck.ralph.actions import Actions
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.messages import ToolResult
from termdeck.ralph.outcomes import GuardrailViolation, PromptEnd, PromptOutcome
from termdeck.ralph.tools.specs import CheckedCall
from termdeck.ralph.user import Reporter

_READERS = 8
_TOO_SOON = "Not yet: another call of this turn did not succeed. Judge its result first."


def execute(
    calls: Sequence[CheckedCall],
    actions: Actions,
    conversation: RalphConversation,
    output: Reporter,
) -> PromptEnd | None:
    """Raises GuardrailViolation. The `declare_` calls are handled after all others."""
    work = [call for call in calls if call.spec.effect != "ends"]
    results = _results(work, actions, output)
    all_well = True
    for call in work:
        try:
            result = next(results)
        except GuardrailViolation as violation:
            conversation.add_result(
                result := ToolResult(call.id, f"Guardrail: {violation}.", ToolStatus.DENIED)
            )
            output.stopped(call, result)
            raise
        conversation.add_result(result)
        (output.stopped if result.withheld else output.called)(call, result)
        all_well &= result.status is ToolStatus.OK
    ending = None
    for call in calls:
        if call.spec.name == "declare_done" and not all_well:
            conversation.add_result(ToolResult(call.id, _TOO_SOON, ToolStatus.FAILED))
        elif call.spec.effect == "ends":
            conversation.add_result(ToolResult(call.id, "Noted."))
            outcome = (
                PromptOutcome.DONE if call.spec.name == "declare_done" else PromptOutcome.FAILED
            )
            if ending is None or outcome is PromptOutcome.FAILED:
                ending = PromptEnd(outcome, call.subject)
    return ending


def _results(
    calls: Sequence[CheckedCall], actions: Actions, output: Reporter
) -> Iterator[ToolResult]:
    """Consecutive reads run in parallel. Every other call runs alone, in order."""
    for reads, group in groupby(calls, lambda call: call.spec.effect == "reads"):
        together = list(group)
        with ThreadPoolExecutor(_READERS) as pool:
            parallel = reads and len(together) > 1
            results = (pool.map if parallel else map)(actions.perform, together)
            for call in together:
                output.calling(call)
                yield next(results)
