"""One open conversation, ready to take prompts."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.ralph.checkpointer import Checkpointer
from termdeck.ralph.console import status
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.loop import AgentLoop
from termdeck.ralph.messages import InputMessage
from termdeck.ralph.outcomes import PromptEnd, PromptOutcome
from termdeck.ralph.providers.endpoint import ModelChoice, choose_endpoint
from termdeck.ralph.providers.model import Model
from termdeck.ralph.workplace import Workplace

_STATES = {
    PromptOutcome.DONE: "done",
    PromptOutcome.ANSWERED: "done",
    PromptOutcome.INTERRUPTED: "idle",
}


class Agent:
    def __init__(
        self,
        place: Workplace,
        conversation: RalphConversation,
        history: CheckpointHistory,
        checkpoints: CheckpointSettings,
        contexts: Sequence[InputMessage],
    ) -> None:
        self.conversation, self._place, self._contexts = conversation, place, contexts
        options, earlier = place.options, conversation.start
        key_for = options.base_url if options.provider else ""
        choice = ModelChoice(
            options.provider, options.model, options.base_url, key_for, options.model
        )
        if earlier:
            choice = choice.over(ModelChoice(*(earlier.get(name, "") for name in asdict(choice))))
        self.endpoint = endpoint = choose_endpoint(choice, place.settings, os.environ)
        # An address from the settings is not kept: it must end when they, or their acceptance, do.
        self._choice = replace(choice, provider=endpoint.provider, model=endpoint.model)
        session = os.environ.get("TERMDECK_SESSION", "")
        self._checkpointer = Checkpointer(place, history, checkpoints, conversation, session)
        model = Model(endpoint, partial(place.output.say, "ralph"))
        self._loop = AgentLoop(place, conversation, model, self._checkpointer)
        place.output.conversation, place.output.turn = conversation, conversation.turns
        status.name_conversation(conversation.id)

    def checkpoint(self, name: str) -> None:
        self._prepare()
        self._checkpointer.name(name)

    def work(self, prompt: str) -> PromptEnd:
        status.report("working")
        self._prepare()
        ending = self._loop.work(prompt)
        self._place.output.ended(ending)
        self._checkpointer.prune()
        status.report(_STATES.get(ending.outcome, "error"), ending.text)
        return ending

    def _prepare(self) -> None:
        conversation, journal = self.conversation, self.conversation.journal
        known = len(journal.records)
        journal.refresh()
        if any(record["type"] == "rollback" for record in journal.records[known:]):
            news = f"A revert took the conversation back to turn {conversation.turns}"
            self._place.output.say("checkpoint", news)
        start = {"workspace": str(self._place.bounds.root), **asdict(self._choice)}
        if not start.items() <= conversation.start.items():
            journal.append("start", **start)
        history = conversation.history()
        for context in self._contexts:
            if context not in history:
                conversation.say(context)
