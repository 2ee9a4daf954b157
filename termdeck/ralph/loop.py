"""Work on one prompt: observe, plan, execute, verify, until it ends."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile

from termdeck.core.conversation import ToolStatus
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.ralph import compaction, instructions
from termdeck.ralph.actions import Actions
from termdeck.ralph.checkpointer import Checkpointer
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.execution import execute
from termdeck.ralph.messages import InputMessage, ModelReply, ToolResult
from termdeck.ralph.observation import observe
from termdeck.ralph.outcomes import GuardrailViolation, PromptEnd, PromptOutcome
from termdeck.ralph.providers.api import ModelQuery
from termdeck.ralph.providers.model import Model
from termdeck.ralph.tools.specs import CheckedCall, MalformedCall, check_call
from termdeck.ralph.user import Phase
from termdeck.ralph.workplace import Workplace

_WARNING_SHARE = 0.8
_NUDGES = 2
_INTERRUPTED = PromptEnd(PromptOutcome.INTERRUPTED, "Interrupted. The conversation is saved.")


class AgentLoop:
    def __init__(
        self,
        place: Workplace,
        conversation: RalphConversation,
        model: Model,
        checkpointer: Checkpointer,
    ) -> None:
        self._place, self._conversation, self._model = place, conversation, model
        self._output, self._checkpointer = place.output, checkpointer
        self._actions = Actions(place, checkpointer)
        self._system = instructions.system_prompt(place)
        self._budget = place.settings.guardrails.max_tokens_per_session
        self._warned = False
        self._malformed = self._idle = 0
        """How many replies in a row had a malformed call, and how many had no call."""

    def work(self, prompt: str) -> PromptEnd:
        """With no prompt, go on with what was interrupted."""
        conversation = self._conversation
        self._malformed = self._idle = 0
        self._output.turn = conversation.turns
        before = conversation.position
        conversation.say(
            InputMessage("prompt", prompt) if prompt else InputMessage("note", instructions.RESUMED)
        )
        ending = None
        with (
            suppress(KeyboardInterrupt),
            self._checkpointer.turn(prompt or conversation.title, before),
        ):
            conversation.end(ending := self._attempt())
        return ending or _INTERRUPTED

    def _attempt(self) -> PromptEnd:
        try:
            return self._turns()
        except KeyboardInterrupt:
            return _INTERRUPTED
        except GuardrailViolation as violation:
            return PromptEnd(PromptOutcome.GUARDRAIL, f"Guardrail: {violation}.")
        except TermdeckError as error:
            return PromptEnd(PromptOutcome.FAILED, str(error))

    def _turns(self) -> PromptEnd:
        limit = self._place.options.max_turns
        self._observe()
        for turn in range(limit):
            self._output.turn = self._conversation.turns + 1
            if self._has_budget():
                self._compact()
            if not self._has_budget():
                cure = "raise max_tokens_per_session, or start a new conversation"
                return self._exhausted(f"The budget of {self._budget:,} tokens is spent; {cure}.")
            if ending := self._act(self._ask("verify" if turn else "plan")):
                return ending
        return self._exhausted(f"Stopped at the limit of {limit} turns.")

    def _observe(self) -> None:
        seen = observe(self._place.bounds)
        self._output.say("observe", seen.headline)
        said = InputMessage("observation", self._place.secrets.redacted(seen.text))
        history = self._conversation.history()
        earlier = [
            one for one in history if isinstance(one, InputMessage) and one.kind == said.kind
        ]
        if earlier[-1:] != [said]:
            self._conversation.say(said)

    def _has_budget(self) -> bool:
        spent = self._conversation.spent
        if spent >= self._budget * _WARNING_SHARE and not self._warned:
            self._warned = True
            share = f"{spent * 100 // self._budget}% of the token budget"
            self._output.say("ralph", f"Warning: {share} is spent ({spent:,} of {self._budget:,})")
        return spent < self._budget

    def _compact(self) -> None:
        conversation, settings = self._conversation, self._place.settings.compaction
        history = conversation.history()
        limit = compaction.threshold(settings, self._model.endpoint.context_window)
        size = conversation.context_tokens(history)
        older = compaction.summarisable(history, settings.keep_recent_turns)
        if settings.enabled and size >= limit and older:
            self._output.say("compact", f"Summarising {older} messages, at {size:,} tokens")
            self._output.waiting()
            text = InputMessage("note", compaction.as_text(history[:older], limit))
            summary = self._model.ask(ModelQuery(instructions.SUMMARISER, [text]))
            if not summary.text.strip():
                raise TermdeckError("the model gave an empty summary; try again, or another model")
            conversation.compact(summary, older)
            self._observe()

    def _ask(self, phase: Phase) -> ModelReply:
        output, history = self._output, self._conversation.history()
        output.waiting()
        on_text = partial(output.streaming, phase)
        tools = self._place.tools
        query = ModelQuery(self._system, history, tools, on_text, output.reasoning, output.waiting)
        reply = self._conversation.add_reply(self._model.ask(query))
        output.replied(phase, reply.text)
        return reply

    def _act(self, reply: ModelReply) -> PromptEnd | None:
        if not reply.calls:
            return self._nudge(reply)
        self._idle = 0
        try:
            calls: Sequence[CheckedCall] = [
                check_call(call, self._place.tools) for call in reply.calls
            ]
        except MalformedCall as problem:
            return self._retry(reply, str(problem))
        self._malformed = 0
        return execute(calls, self._actions, self._conversation, self._output)

    def _nudge(self, reply: ModelReply) -> PromptEnd | None:
        if self._place.options.interactive and reply.text.strip() and not reply.cut_off:
            return PromptEnd(PromptOutcome.ANSWERED, "")
        self._idle += 1
        if self._idle > _NUDGES:
            return PromptEnd(
                PromptOutcome.FAILED, "The model calls no tool, not even to declare it done."
            )
        self._conversation.say(InputMessage("note", instructions.NUDGE))
        return None

    def _retry(self, reply: ModelReply, problem: str) -> PromptEnd | None:
        """No call of the reply is carried out, since the others may depend on the bad one."""
        if reply.cut_off:
            problem += "; the reply was cut off, so write less at once"
        for call in reply.calls:
            text = f"No call of this turn was carried out: {problem}. Send them again."
            self._conversation.add_result(ToolResult(call.id, text, ToolStatus.FAILED))
        self._malformed += 1
        if self._malformed > 1:
            return PromptEnd(
                PromptOutcome.FAILED, f"The model's call was malformed twice: {problem}."
            )
        self._output.say("ralph", f"A malformed call, which gets one retry: {one_line(problem)}")
        return None

    def _exhausted(self, reason: str) -> PromptEnd:
        """Sum up the work from the log, since there may be no tokens left to ask the model."""
        newest_first = reversed(self._conversation.records("prompt", "reply", "result"))
        records = list(takewhile(lambda record: record["type"] != "prompt", newest_first))
        results = [record for record in records if record["type"] == "result"]
        diffs = (record["diff"] for record in results if record["status"] == ToolStatus.OK)
        changed = sorted({name for diff in diffs for name in re.findall(r"\A--- (.*)", diff)})
        words = (one["text"] for one in records if one["type"] == "reply" and one["text"])
        lines = [
            reason,
            f"Tool calls: {len(results)}. Files changed: {', '.join(changed) or 'none'}.",
            f"Last said: {one_line(next(words, 'nothing'), 400)}",
        ]
        return PromptEnd(PromptOutcome.EXHAUSTED, "\n".join(lines))
