"""Give a run a command, and show what it did."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run
from termdeck.core.trust import trust_question
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import indented
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.agent_choice import AgentProblems, find_agent_problems
from termdeck.ui.views.dialog import Confirm, DialogBox
from termdeck.ui.views.form import Form
from termdeck.ui.views.plans.option_inputs import OptionInputs

_USUAL = ("agent", "model", "permission", "allow", "max_cost")


def steering(client: Client, run: Run, command: str, /, **arguments: object) -> Handler:
    return lambda: client.spawn(_steer(client, f"plan {command}", {"run": run.id, **arguments}))


def steering_with_options(client: Client, run: Run, command: str, step: str = "") -> Handler:
    async def ask() -> None:
        client.open(RepairForm(client, run, command, step, await find_agent_problems(client)))

    return lambda: client.spawn(ask())


async def call_asking(
    client: Client, call: Callable[..., Awaitable[Any]], arguments: Mapping[str, object]
) -> Any:
    """Call a command, and again if it was refused for want of a yes that the user then gives."""
    from termdeck.plans.repair.pending import DoubtfulEdits

    try:
        return await call(**arguments)
    except DoubtfulEdits as doubt:
        lines = [f"{doubt.why}:", *(f"  {one}" for one in doubt.changes)]
        asked = "Are these edits yours, and meant for this run?"
        if not await _Question(client, "The plan has changed", asked, lines).agreed():
            raise TermdeckError("nothing was changed; undo the edits, or ignore them") from None
        return await call_asking(client, call, {**arguments, "edits": "take"})
    except TermdeckError as error:
        asked = trust_question(str(error))
        if not (asked and await _Question(client, "Trust the folder", asked, []).agreed()):
            raise
        return await call_asking(client, call, {**arguments, "trust": True})


async def _steer(client: Client, command: str, arguments: Mapping[str, object]) -> None:
    async def call(**given: object) -> Any:
        with client.busy(command):
            return await client.call(command, **given)

    told = await call_asking(client, call, arguments)
    # The advice to type a command is cut off, since a key does that here.
    first, *rest = (line.partition("; `termdeck plan resume")[0] for line in told.split("\n"))
    if len(rest) > 1:
        client.open(_Outcome(client, first, rest))
    else:
        client.say("; ".join([first, *rest]))


def _listed(texts: list[str], width: int, height: int) -> list[Line]:
    lines: list[Line] = []
    for text in texts:
        mark = "• " if text.startswith(" ") else ""
        lines += indented(wrap([("text", text.strip())], width - len(mark)), ("muted", mark))
    return lines if len(lines) <= height else [*lines[: max(0, height - 1)], [("muted", "…")]]


class _Outcome(DialogBox):
    takes_text = False
    widest = 76

    def __init__(self, client: Client, title: str, lines: list[str]) -> None:
        super().__init__(client, title[0].upper() + title[1:])
        self._texts = lines

    def body(self, width: int, height: int) -> list[Line]:
        return _listed(self._texts, width, height)

    def hints(self) -> list[tuple[str, str]]:
        return [("Enter", "close")]

    def on_accept(self) -> None:
        self.close()


class _Question(Confirm):
    widest = 76

    def __init__(self, client: Client, title: str, question: str, lines: list[str]) -> None:
        super().__init__(client, title, question, lambda: None)
        self._texts, self._said_yes, self._closed = lines, False, asyncio.Event()

    async def agreed(self) -> bool:
        self.client.open(self)
        await self._closed.wait()
        return self._said_yes

    def body(self, width: int, height: int) -> list[Line]:
        asked = super().body(width, height)
        above = _listed(self._texts, width, height - len(asked) - 1)
        return [*above, [], *asked] if above else asked

    def on_yes(self) -> None:
        self._said_yes = True
        self.close()

    def closed(self) -> None:
        super().closed()
        self._closed.set()


class RepairForm(Form):
    """It takes all that `plan retry` and `plan resume` take."""

    def __init__(
        self, client: Client, run: Run, command: str, step: str, problems: AgentProblems
    ) -> None:
        self._command = f"plan {command}"
        self._named = {"run": run.id} | ({"step": step} if step else {})
        params = [one for one in client.registry[self._command].params if not one.positional]
        self._options = OptionInputs(client, params, _USUAL, problems, "same")
        title = f"Retry {step}" if step else "Go on"
        super().__init__(
            client, f"{title} with other options", self._options.shown(), self._send_on
        )

    def body(self, width: int, height: int) -> list[Line]:
        self.show_inputs(self._options.shown())
        return super().body(width, height)

    def note(self) -> Line:
        return self._options.note(self.label)

    async def _send_on(self, _: dict[str, str]) -> None:
        await _steer(self.client, self._command, {**self._named, **self._options.values()})
