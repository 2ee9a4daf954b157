"""The dialogs that land a run or a worktree, and what follows when that is refused."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.plans.landing.committer import HookRefused
from termdeck.plans.landing.opening import UncontainedHook
from termdeck.plans.landing.pane import ProgramFailed
from termdeck.plans.results.merging import RunFallsShort
from termdeck.ui.client import Client
from termdeck.ui.keynames import Hint, key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.spans import Line
from termdeck.ui.views.dialog import Confirm
from termdeck.ui.views.form import ChoiceField, Form, Input
from termdeck.ui.views.git.landing_failure import LandingFailure, refusal_text
from termdeck.ui.views.git.runner import behind_its_pane
from termdeck.ui.widgets.field import Field
from termdeck.workspace.worktrees.merging import NoTarget

Arguments = dict[str, object]
Values = dict[str, str]
"""What the form holds, by label."""

PULL_REQUEST = "pull request"
_FLAGS = {"merge": (), "squash": ("squash",), PULL_REQUEST: ("pr",), "keep": ("keep",)}
_SKIPPED = {
    "nothing": (),
    "checks": ("no_check",),
    "hooks": ("no_hooks",),
    "both": ("no_check", "no_hooks"),
}
_MEANINGS = {
    "merge": "Merge {name} into {base}",
    "squash": "Squash {name} into {base}",
    PULL_REQUEST: "Push {name}, and open a pull request against {base}",
    "keep": "Keep the branch of {name}, unmerged",
}


@dataclass(frozen=True)
class LandingOffer:
    client: Client
    title: str
    name: str
    """The name of the run or the worktree."""
    ways: tuple[str, ...]
    land: Callable[[Arguments], Awaitable[object]]
    """Takes the options that `plan merge` and `worktree finish` share."""
    remark: str
    suggested: Mapping[str, str]
    """By way, the message to use if none is typed."""
    offer_update: Callable[[str], None]
    """Asks whether to merge its base into the worktree at that path."""

    def meaning(self, way: str, base: str) -> str:
        return _MEANINGS[way].format(name=self.name, base=one_line(base) or "a branch")

    def ask(self, way: str, base: str, partial_too: bool = False) -> None:
        """A yes lands it as proposed. With no `base` to propose, the form opens at once."""
        values = {"As": way, "Into": base}
        if base or way == "keep":
            question = f"{self.meaning(way, base)}? {self.remark}".strip()
            self.client.open(_LandingQuestion(self, question, values, partial_too))
        else:
            self.fill_in(values)

    def fill_in(self, values: Values, problem: str = "") -> None:
        self.client.open(_LandingForm(self, values, problem))

    def start(self, values: Values, partial_too: bool = False) -> None:
        self.client.spawn(self._land(values, partial_too))

    async def _land(self, values: Values, partial_too: bool) -> None:
        client, way = self.client, _FLAGS[values["As"]]
        arguments: Arguments = dict.fromkeys([*way, *_SKIPPED[values.get("Skip", "nothing")]], True)
        arguments |= {"into": values["Into"].strip() or None, "message": values.get("Message")}
        arguments |= {"push": values.get("Push") == "yes", "partial": partial_too}
        try:
            with client.busy("landing"):
                await behind_its_pane(client, self.land(arguments))
        except RunFallsShort as short:
            question, yes = f"{short.cause}. Land it as it is?", partial(self.start, values, True)
            client.open(Confirm(client, self.title, question, yes))
        except NoTarget as error:
            self.fill_in(values, error.cause)
        except UncontainedHook as error:
            cure = "land it without pushing and read it first, or set Skip to hooks"
            self.fill_in(values, f"{error.cause}; {cure}")
        except ProgramFailed as failure:
            if isinstance(failure, HookRefused) and failure.subject:
                self.fill_in(values, refusal_text(failure))
            else:
                reopen = partial(self.fill_in, values)
                client.open(LandingFailure(client, failure, reopen, self.offer_update))
        except TermdeckError as error:
            if values.get("Message", "") in ("", self.suggested.get(values["As"])):
                raise
            self.fill_in(values, one_line(str(error), 1000))  # What was typed must not be lost.


class _LandingQuestion(Confirm):
    modes = ("confirm", "landing")

    def __init__(
        self, offer: LandingOffer, question: str, values: Values, partial_too: bool
    ) -> None:
        yes = partial(offer.start, values, partial_too)
        super().__init__(offer.client, offer.title, question, yes)
        self._offer, self._values = offer, values

    def on_options(self) -> None:
        self.close()
        self._offer.fill_in(self._values)


class _LandingForm(Form):
    def __init__(self, offer: LandingOffer, values: Values, problem: str) -> None:
        async def submit(values: Values) -> None:
            self.close()
            offer.start(values | {"Message": values["Message"].strip() or self._suggestion()})

        self._message = Field(values.get("Message", ""), multiline=True)
        inputs: dict[str, Input] = {
            "Message": self._message,
            "As": ChoiceField(lambda: offer.ways, values["As"]),
            "Into": Field(values["Into"], "a branch"),
            "Push": ChoiceField(lambda: ("no", "yes"), values.get("Push", "")),
            "Skip": ChoiceField(lambda: list(_SKIPPED), values.get("Skip", "")),
        }
        super().__init__(offer.client, offer.title, inputs, submit)
        self._offer, self._problem = offer, problem

    def _suggestion(self) -> str:
        return self._offer.suggested.get(self.inputs["As"].text, "")

    def body(self, width: int, height: int) -> list[Line]:
        self._message.placeholder = self._suggestion() or "empty for the usual one"
        return super().body(width, height)

    def _offers_suggestion(self) -> bool:
        return self.input is self._message and not self._message.text and bool(self._suggestion())

    def handler(self, action: str) -> Handler | None:
        if action in ("right", "end") and self._offers_suggestion():
            return partial(self._message.set_text, self._suggestion())
        return super().handler(action)

    def hints(self) -> list[Hint]:
        key = key_of(self.client.keymap, "edit", "right")
        first, *rest = super().hints()
        return [first, *([(key, "edit the message")] if self._offers_suggestion() else []), *rest]

    def note(self) -> Line:
        way, skipped = self.inputs["As"].text, _SKIPPED[self.inputs["Skip"].text]
        unchecked = way == "keep" or "no_check" in skipped
        once = "" if unchecked else ", once the checks pass on the merged tree"
        meaning = self._offer.meaning(way, self.inputs["Into"].text)
        return [("muted", f"{meaning}{once}. {self._offer.remark}".strip())]
