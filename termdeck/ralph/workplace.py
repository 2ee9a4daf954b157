"""Where ralph works, by which rules, and for whom. It holds for every conversation of one run."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from termdeck.agents.guard.judge import policy_refusal, refusal
from termdeck.agents.guard.policy import forbids_call
from termdeck.agents.headless.base import WorkerRights
from termdeck.config.sections.ralph import RalphSettings
from termdeck.core.dataclass import dataclass
from termdeck.ralph.guardrails.paths import PathBounds
from termdeck.ralph.guardrails.secrets import Secrets
from termdeck.ralph.options import RalphOptions
from termdeck.ralph.tools.specs import SPECS, CheckedCall, ToolSpec
from termdeck.ralph.tools.web import WebSearch
from termdeck.ralph.user import Reporter, User


@dataclass(frozen=True)
class Workplace:
    bounds: PathBounds
    options: RalphOptions
    settings: RalphSettings
    secrets: Secrets
    command_env: Mapping[str, str]
    web: WebSearch | None
    output: Reporter
    user: User | None
    """None without a terminal."""
    rights: WorkerRights | None = None
    """What the run that it works for allows."""

    @property
    def present_user(self) -> User | None:
        """The user, unless they gave --no-confirm with one prompt, and so may have left."""
        away = self.options.permission == "full" and not self.options.interactive
        return None if away else self.user

    def run_allows(self, command: str, cwd: Path) -> bool:
        """Whether the run's rights cover a command.

        `full` counts as `edits`, and lifts no guardrail.
        """
        rights = self.rights
        if rights and rights.mode == "full":
            rights = replace(rights, mode="edits")
        return bool(rights and not refusal(command, rights, str(cwd)))

    def policy_forbids(self, call: CheckedCall) -> bool:
        """Whether the policy forbids a headless worker's call.

        An interactive one asks the inbox.
        """
        rights, given, spec = self.rights, call.arguments, call.spec
        if not (rights and rights.headless and rights.policies):
            return False
        if spec.effect == "runs":
            return bool(policy_refusal(call.subject, rights, given.get("cwd", ".")))
        paths = [os.path.expanduser(given["path"])] if "path" in given else []
        return forbids_call(rights, [spec.name], paths, edits=spec.effect == "changes")

    @property
    def whitelist(self) -> list[str]:
        lists = self.settings.whitelisted_commands
        return [*lists.test, *lists.build]

    @property
    def tools(self) -> list[ToolSpec]:
        return [spec for spec in SPECS if self.web or spec.name != "search_web"]
