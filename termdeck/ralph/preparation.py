"""From the options, the environment and the settings to a workplace."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck.agents.headless.base import WorkerRights
from termdeck.config.files import read_text
from termdeck.config.schema import ConfigError
from termdeck.config.sections.ralph import RalphSettings
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.ralph.conversation_logs import ConversationLogs
from termdeck.ralph.guardrails.paths import PathBounds
from termdeck.ralph.guardrails.secrets import Secrets
from termdeck.ralph.messages import InputMessage
from termdeck.ralph.options import RalphOptions
from termdeck.ralph.outcomes import BadUsage
from termdeck.ralph.settings import (
    WORKSPACE_FILE,
    MergedSettings,
    user_settings,
    workspace_settings,
)
from termdeck.ralph.tools.web import WebSearch
from termdeck.ralph.user import Reporter, User
from termdeck.ralph.workplace import Workplace
from termdeck.store.database import Database
from termdeck.store.documents import load_document, save_document


class Preparation:
    def __init__(
        self,
        paths: Paths,
        database: Database,
        options: RalphOptions,
        output: Reporter,
        user: User | None,
    ) -> None:
        self._paths, self._database, self._options = paths, database, options
        self._output, self._user = output, user

    def workplace(self, env: Mapping[str, str]) -> tuple[Workplace, MergedSettings]:
        options = self._options
        root, layers = self._workspace(options.workspace or env.get("RALPH_WORKSPACE", ""))
        settings = layers.ralph
        secrets = Secrets.of(env, settings)
        listed = re.findall(r"[^\s,:]+", env.get("RALPH_ENV_ALLOWLIST", ""))
        turns = options.max_turns or (0 if options.worker else _max_turns(env, settings))
        place = Workplace(
            PathBounds(root, tuple(map(_folder, options.add_dir))),
            replace(options, max_turns=turns),
            settings,
            secrets,
            secrets.environment(env, [*settings.guardrails.env_allowlist, *listed]),
            WebSearch.of(settings.search, env),
            self._output,
            self._user,
            WorkerRights.given_in(env) if options.worker else None,
        )
        return place, layers

    def _workspace(self, named: str) -> tuple[Path, MergedSettings]:
        """The folder and its settings. The default folder's `.ralph.toml` may name another."""
        if named := named or self._resumed_folder():
            return (root := _folder(named)), self._settings(root)
        usual = user_settings(self._paths).ralph.defaults.workspace
        layers = self._settings(root := _folder(usual))
        if (theirs := layers.ralph.defaults.workspace) != usual:
            root = _folder(os.path.join(root, os.path.expanduser(theirs)))
        return root, layers

    def _resumed_folder(self) -> str:
        """The folder that `--resume ID` last ran in, or "". A fork runs in the current one."""
        options = self._options
        if not options.resume or options.fork:
            return ""
        folder = ConversationLogs(self._paths).folder(options.resume)
        with suppress(TermdeckError):
            # If this folder's `.ralph.toml` led there, go the same way, so its settings apply.
            here = workspace_settings(self._paths, Path.cwd()).accepted.ralph.defaults.workspace
            usual = user_settings(self._paths).ralph.defaults.workspace
            if usual == "." != here and str(_folder(here)) == folder:
                return ""
        return folder if os.path.isdir(folder) else ""

    def _settings(self, root: Path) -> MergedSettings:
        offered, document = workspace_settings(self._paths, root), f"ralph/accepted/{root}"
        document = document.encode(errors="replace").decode()
        if not offered.loosened or load_document(self._database, document) == offered.fingerprint:
            return offered.accepted
        if self._options.accept_settings or self._accepts("\n".join(offered.loosened)):
            save_document(self._database, document, offered.fingerprint)
            return offered.accepted
        names = ", ".join(line.partition(" = ")[0] for line in offered.loosened)
        self._output.say(
            "ralph", f"Left out of {WORKSPACE_FILE} until you give --accept-settings: {names}"
        )
        return offered.cautious

    def _accepts(self, lines: str) -> bool:
        if self._user is None or self._options.permission == "full":
            return False
        question = f"{WORKSPACE_FILE} here loosens a guardrail or redirects a key. Accept it?"
        return self._user.confirm(question, lines)


def context_file(name: str) -> InputMessage:
    path = Path(name).expanduser()
    try:
        if not path.exists():
            raise ConfigError("does not exist")
        return InputMessage("context", f"The user gives you the file {name}:\n\n{read_text(path)}")
    except ConfigError as error:
        raise BadUsage(f"the context file {one_line(name)} {error}") from error


def _folder(name: str) -> Path:
    if not os.path.isdir(folder := os.path.expanduser(name)):
        raise BadUsage(f"there is no folder {one_line(name)}; create it, or choose another")
    return Path(os.path.realpath(folder))


def _max_turns(env: Mapping[str, str], settings: RalphSettings) -> int:
    text = env.get("RALPH_MAX_TURNS", "").strip()
    if text and not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise BadUsage("RALPH_MAX_TURNS must be a whole number, 1 or more")
    return int(text or settings.defaults.max_turns)
