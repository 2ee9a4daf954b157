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
from termdeck.ralph.allowances import Allowances
from termdeck.ralph.checkpointer import Checkpointer
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.execution import execute
from termdeck.ralph.messages import InputMessage, Message, ModelReply, ToolResult
from termdeck.ralph.observation import observe
from termdeck.ralph.outcomes import GuardrailViolation, PromptEnd, PromptOutcome
from termdeck.ralph.providers.api import ModelQuery
from termdeck.ralph.providers.model import ContextOverflow, Model
from termdeck.ralph.providers.window import SMALLEST_WINDOW
from termdeck.ralph.tools.specs import CheckedCall, MalformedCall, check_call
from termdeck.ralph.user import Phase
from termdeck.ralph.workplace import Workplace

_WARNING_SHARE = 0.8
_NUDGES = 2
_OVER_BUDGET = "The budget of"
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
        self._actions = Actions(place, checkpointer, Allowances(conversation))
        self._system = instructions.system_prompt(place)
        self._budget = place.settings.guardrails.max_tokens_per_session
        self._warned = False
        self._malformed = self._idle = 0
        """How many replies in a row had a malformed call, and how many had no call."""

    def work(self, prompt: str) -> PromptEnd:
        """Work on a prompt until it ends. With an empty prompt, go on with what was interrupted."""
        conversation = self._conversation
        self._malformed = self._idle = 0
        self._output.turn = conversation.turns
        before = conversation.position
        # The user has been told that the budget is spent, and has come back to go on.
        told = conversation.records("end")[-1:]
        if any(str(end.get("text")).startswith(_OVER_BUDGET) for end in told) and self._is_spent():
            self._renew_budget()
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
        limit, turn = self._place.options.max_turns, 0
        self._observe()
        while True:
            if limit and turn and turn % limit == 0:
                reason = f"Stopped at the limit of {limit} turns."
                if not self._goes_on(f"Go on for {limit} more turns?", reason):
                    return self._exhausted(reason)
            self._output.turn = self._conversation.turns + 1
            if not self._is_spent():
                self._compact()
            self._warn_of_budget()
            if self._is_spent():
                reason = (
                    f"{_OVER_BUDGET} {self._budget:,} tokens is spent (max_tokens_per_session)."
                )
                if not self._goes_on(f"Go on with {self._budget:,} more tokens?", reason):
                    return self._exhausted(reason)
                self._renew_budget()
            if ending := self._act(self._ask_within_window("verify" if turn else "plan")):
                return ending
            turn += 1

    def _goes_on(self, question: str, reason: str) -> bool:
        if not (user := self._place.present_user):
            return False
        with self._checkpointer.waiting():
            return user.confirm(question, reason)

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

    def _is_spent(self) -> bool:
        return not self._place.options.worker and self._conversation.budget_spent >= self._budget

    def _renew_budget(self) -> None:
        self._conversation.renew_budget()
        self._warned = False

    def _warn_of_budget(self) -> None:
        spent, quiet = self._conversation.budget_spent, self._warned or self._place.options.worker
        if spent >= self._budget * _WARNING_SHARE and not quiet:
            self._warned = True
            share = f"{spent * 100 // self._budget}% of the token budget"
            self._output.say("ralph", f"Warning: {share} is spent ({spent:,} of {self._budget:,})")

    def _compact(self) -> None:
        settings, history = self._place.settings.compaction, self._conversation.history()
        size = self._conversation.context_tokens(history)
        older = compaction.summarisable(history, settings.keep_recent_turns)
        # A short history fits any model, and looking a window up takes time.
        least = self._model.endpoint.context_window or SMALLEST_WINDOW
        due = settings.enabled and older and size >= compaction.threshold(settings, least)
        if due and size >= compaction.threshold(settings, self._model.window):
            self._summarise(history, older)

    def _summarise(self, history: Sequence[Message], older: int) -> None:
        size = self._conversation.context_tokens(history)
        self._output.say("compact", f"Summarising {older} messages, at {size:,} tokens")
        self._output.waiting()
        room = compaction.threshold(self._place.settings.compaction, self._model.window)
        text = InputMessage("note", compaction.as_text(history[:older], room))
        summary = self._model.ask(ModelQuery(instructions.SUMMARISER, [text]))
        if not summary.text.strip():
            raise TermdeckError("the model gave an empty summary; try again, or another model")
        self._conversation.compact(summary, older)
        self._observe()

    def _ask_within_window(self, phase: Phase) -> ModelReply:
        """If the model refuses the history as too long, summarise the older turns, and then all."""
        settings = self._place.settings.compaction
        for kept in (settings.keep_recent_turns, 0) if settings.enabled else ():
            try:
                return self._ask(phase)
            except ContextOverflow:
                history = self._conversation.history()
                older = compaction.summarisable(history, kept)
                if not (older := older or compaction.summarisable(history, 0)):
                    raise
                self._model.narrow_window(self._conversation.context_tokens(history))
                self._summarise(history, older)
        return self._ask(phase)

    def _ask(self, phase: Phase) -> ModelReply:
        output, history = self._output, self._conversation.history()
        output.waiting()
        on_text = partial(output.streaming, phase)
        tools = self._place.tools
        query = ModelQuery(self._system, history, tools, on_text, output.reasoning, output.waiting)
        reply = self._conversation.add_reply(self._model.ask(query), self._model.known_window)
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
        """Ask again after a malformed call.

        The other calls are not made, since they may depend on it.
        """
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
        if self._place.options.interactive:
            lines.append("Any prompt, such as `go on`, takes it up again.")
        return PromptEnd(PromptOutcome.EXHAUSTED, "\n".join(lines))
