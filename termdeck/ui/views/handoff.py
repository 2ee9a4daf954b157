"""Choose the agent that takes a session's work over, and read or edit its brief."""

from termdeck.agents.abilities import gaps_of
from termdeck.config.sections.limits import LimitSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.permissions import PERMISSIONS
from termdeck.core.session import SessionRecord
from termdeck.handoff.drafting import agent_record
from termdeck.handoff.starting import mode_for
from termdeck.ui.client import Client
from termdeck.ui.editor import edit_field, left_in_editor
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.text.spans import Line
from termdeck.ui.views.agent_choice import AgentChoice, AgentProblems, find_agent_problems
from termdeck.ui.views.form import ChoiceField, Form, Input
from termdeck.ui.widgets.field import Field

_AS_BEFORE = "no wider"
_OTHER_LINES = 13
_LEAST_LINES = 3


async def open_handoff(client: Client, record: SessionRecord) -> None:
    client.context.check_writable("hand over")
    deck, first = client.deck, agent_record(record).agent
    problems = await find_agent_problems(client)
    names = [one.name for one in deck.profiles.values() if one.program]
    in_use = [one.profile.name for one in deck.sessions if not one.limit]
    ablest = sorted(names, key=lambda name: len(gaps_of(deck.profiles[name])))
    liked = [record.fallback_agent, *deck.settings[LimitSettings].fallback_agents, *in_use, *ablest]
    usable = (name for name in liked if name in names and name != first and name not in problems)
    agent = next(usable, first if first in names else names[0])
    with client.busy("writing the brief"):
        brief = await client.call("handoff", session=record.id, agent=agent, dry_run=True)
    client.open(HandoffForm(client, record, names, agent, problems, brief))


class _BriefField(Field):
    room = _LEAST_LINES

    def lines(self, width: int, most: int = 1) -> list[Line]:
        lines = super().lines(width, self.room - 1)
        return [*lines, [("muted", "↓ more")]] if self.goes_on else lines


class HandoffForm(Form):
    modes = ("handoff", "dialog", "edit")
    widest = 110

    def __init__(
        self,
        client: Client,
        record: SessionRecord,
        names: list[str],
        agent: str,
        problems: AgentProblems,
        brief: str,
    ) -> None:
        self._record, self._draft = record, brief
        self._agent = AgentChoice(names, agent, problems)
        self._mode = ChoiceField(lambda: (_AS_BEFORE, *PERMISSIONS))
        self._brief = _BriefField(brief, multiline=True)
        self._brief.show_start()
        title = f"Hand over {client.deck.sessions.label(record.id)}"
        inputs: dict[str, Input] = {"To": self._agent, "Mode": self._mode, "Brief": self._brief}
        super().__init__(client, title, inputs, self._hand_over)
        self._file_name = f"brief-{record.id}"
        client.spawn(self._recover())

    async def _recover(self) -> None:
        """Take in what was saved in an editor that outlived its terminal or its server."""
        if saved := (await left_in_editor(self.client, self._file_name) or "").rstrip("\n"):
            self._brief.set_text(saved)
            self._brief.show_start()
            self.client.say("this is the brief that you saved in your editor earlier")

    def body(self, width: int, height: int) -> list[Line]:
        self._brief.room = max(_LEAST_LINES, height - _OTHER_LINES)
        return super().body(width, height)

    def hints(self) -> list[Hint]:
        """On a narrow screen the first hint stays longest, so that is the one which confirms."""
        confirms = key_of(self.client.keymap, "dialog", "accept")
        return sorted(super().hints(), key=lambda hint: hint[0] != confirms)

    def note(self) -> Line:
        mode = self._mode.text
        if warning := self._agent.warning():
            return warning
        if self.input is self._brief:
            key = key_of(self.client.keymap, "edit", "new-line")
            return [("muted", f"{len(self._brief.text):,} characters. {key} starts a new line.")]
        if mode == _AS_BEFORE:
            try:
                mode = self._mode_as_before()
            except TermdeckError as error:
                return [("warning", f"{error}.")]
        first = self._record.with_typed_agent().agent
        told = f"{self._agent.text} starts in `{mode}` mode. Once it is ready, {first} is ended."
        return [("muted", told)]

    def _mode_as_before(self) -> str:
        """If there is none, the error names this form's input and not the command's option."""
        deck = self.client.deck
        try:
            successor = deck.profiles[self._agent.text]
            return mode_for(deck, self._record, successor, unattended=False) or "default"
        except TermdeckError as error:
            raise TermdeckError(f"{str(error).partition(';')[0]}; choose one") from error

    def on_editor(self) -> None:
        self.client.spawn(edit_field(self, self._brief, self._file_name))

    async def _hand_over(self, values: dict[str, str]) -> None:
        if values["Mode"] == _AS_BEFORE:
            self._mode_as_before()
        await self.client.call(
            "handoff",
            session=self._record.id,
            agent=values["To"],
            permission=None if values["Mode"] == _AS_BEFORE else values["Mode"],
            brief=None if values["Brief"] == self._draft else values["Brief"],
        )
