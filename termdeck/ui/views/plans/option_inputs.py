"""A form's inputs for a command's options, made from their declarations."""

from collections.abc import Mapping, Sequence

from termdeck.commands.declaration import Param
from termdeck.core.errors import UsageError
from termdeck.ui.client import Client
from termdeck.ui.keynames import key_of
from termdeck.ui.text.paths import expanded
from termdeck.ui.text.spans import Line
from termdeck.ui.views.agent_choice import AgentChoice, AgentProblems
from termdeck.ui.views.form import ChoiceField, Input
from termdeck.ui.widgets.field import Field

_OPTIONS = "Options"


def label_of(param: Param) -> str:
    return param.name.replace("_", " ").capitalize()


class OptionInputs:
    def __init__(
        self,
        client: Client,
        params: Sequence[Param],
        usual: Sequence[str],
        problems: AgentProblems,
        unset: str,
    ) -> None:
        """Those not named in `usual` show on request. `unset` is the word for "not given"."""
        self._client, self._problems, self._unset = client, problems, unset
        by_name = {param.name: param for param in params}
        ordered = [*(by_name.pop(name) for name in usual), *by_name.values()]
        self._params = {label_of(param): param for param in ordered}
        self._inputs = {label: self._input(param) for label, param in self._params.items()}
        self._usual = len(usual)
        self._more = ChoiceField(lambda: ("usual", "all"))

    def shown(self) -> dict[str, Input]:
        """An option that has a value is never hidden."""
        pairs, all_of_them = list(self._inputs.items()), self._more.text == "all"
        rest = (one for one in pairs[self._usual :] if all_of_them or self._is_set(one[1]))
        return dict([*pairs[: self._usual], (_OPTIONS, self._more), *rest])

    def note(self, label: str) -> Line:
        if label == _OPTIONS:
            return [("muted", f"`all` shows {len(self._inputs) - self._usual} more below.")]
        one, param = self._inputs[label], self._params[label]
        if isinstance(one, AgentChoice) and (warning := one.warning()):
            return warning
        another = f" {key_of(self._client.keymap, 'edit', 'new-line')} adds another."
        spelled = f"--{param.name.replace('_', '-')} {'' if param.choices else param.metavar}"
        helped = param.help + (another if param.many else "")
        return [("code", spelled.strip()), ("muted", f"  {helped}")]

    def values(self) -> Mapping[str, object]:
        given = (label for label, one in self._inputs.items() if self._is_set(one))
        return {self._params[label].name: self._value(label) for label in given}

    def text(self, name: str) -> str:
        """What is given for one option, or ""."""
        one = next(self._inputs[label] for label, p in self._params.items() if p.name == name)
        return one.text if self._is_set(one) else ""

    def _is_set(self, one: Input) -> bool:
        if isinstance(one, ChoiceField):
            return one.text not in (self._unset, "no")
        return bool(one.text.strip())

    def _input(self, param: Param) -> Input:
        if param.kind == "flag":
            return ChoiceField(lambda: ("no", "yes"))
        if param.metavar == "AGENT":
            profiles = sorted(self._client.deck.profiles.values(), key=lambda one: not one.headless)
            names = [self._unset, *(one.name for one in profiles if one.program)]
            return AgentChoice(names, self._unset, self._problems)
        if param.choices:
            return ChoiceField(lambda: (self._unset, *param.choices))
        return Field(placeholder=self._unset, multiline=param.many)

    def _value(self, label: str) -> object:
        param, text = self._params[label], self._inputs[label].text.strip()
        if param.kind == "flag":
            return True
        if param.many:
            return [line.strip() for line in text.split("\n") if line.strip()]
        if param.kind in ("int", "float"):
            try:
                return int(text) if param.kind == "int" else float(text)
            except ValueError:
                kind = "a whole number" if param.kind == "int" else "a number"
                raise UsageError(f"{label} takes {kind}, not `{text}`") from None
        return expanded(text, self._client.context.env) if param.kind == "path" else text
