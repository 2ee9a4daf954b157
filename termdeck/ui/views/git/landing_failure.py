"""The output of a program that stopped a landing, and the keys that lead on from there."""

from collections.abc import Callable
from functools import partial

from termdeck.plans.landing.committer import HookRefused
from termdeck.plans.landing.pane import ProgramFailed
from termdeck.plans.landing.trial import CheckFailed
from termdeck.ui.client import Client
from termdeck.ui.keynames import chord, key_of
from termdeck.ui.screen_part import Handler
from termdeck.ui.text.blocks import verbatim
from termdeck.ui.text.spans import Line, wrap
from termdeck.ui.views.page import Page


def refusal_text(refused: HookRefused) -> str:
    """Its message, without the options of the command line that its cure names."""
    return str(refused).replace(" with --message", "").replace(", or give --no-hooks", " first")


class LandingFailure(Page):
    modes = ("landing-failure", *Page.modes)

    def __init__(
        self,
        client: Client,
        failure: ProgramFailed,
        reopen_form: Handler,
        offer_update: Callable[[str], None],
    ) -> None:
        super().__init__(client, "Landing failed", self._told)
        self._failure, self._reopen_form, self._offer_update = failure, reopen_form, offer_update

    def handler(self, action: str) -> Handler | None:
        failure = self._failure
        if action == "update" and isinstance(failure, CheckFailed) and failure.linked.exists:
            return partial(self._update, str(failure.linked.path))
        # After any other failure there is nothing to skip, and the work may have landed.
        if action == "options" and isinstance(failure, CheckFailed | HookRefused):
            return self._options
        return super().handler(action)

    def _options(self) -> None:
        self.close()
        self._reopen_form()

    def _update(self, path: str) -> None:
        self.close()
        self._offer_update(path)

    def _told(self, width: int) -> list[Line]:
        failure = self._failure
        advice = [line for said in self._advice() for line in wrap([("text", said)], width)]
        output = verbatim(failure.output, "text", width)
        return [[], *wrap([("error", failure.what)], width), *advice, [], *output]

    def _advice(self) -> list[str]:
        """It names keys, since the failure's own cure names options of the command line."""
        failure, keymap = self._failure, self.client.keymap
        form = f"press {key_of(keymap, 'landing-failure', 'options')} and set Skip to"
        if isinstance(failure, HookRefused):
            return [f"Nothing was merged. Mend that, or {form} hooks."]
        if not isinstance(failure, CheckFailed):
            return [failure.cure] if failure.cure else []
        advice = ["Nothing was merged. Mend the work, and land it again."]
        if self.handler("update"):
            key = key_of(keymap, "landing-failure", "update")
            advice.append(f"If the check passes in the worktree, press {key} to merge its base in.")
        if failure.lacks_tool:
            key = chord(keymap, "set-up-project") or "the palette"
            advice.append(f"If new worktrees lack a tool, give the project a setup command: {key}.")
        return [*advice, f"To land it anyway, {form} checks."]
