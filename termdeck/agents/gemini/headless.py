"""`gemini --acp`. With `-p` it could not be asked about a command: it runs all, or none."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from termdeck.agents.gemini.projects import gemini_folder
from termdeck.agents.gemini.worker_policy import EDITING, READING, with_policy
from termdeck.agents.headless.acp import AcpDialect
from termdeck.agents.headless.base import Grant, WorkerRights
from termdeck.agents.logs.fields import Json, mapping, mappings, string
from termdeck.agents.trusted_folders import asks_about_trust, trust_level

_READ_ONLY_POLICY = Path(__file__).with_name("read_only.toml")
_LOADED_WHEN_TRUSTED = (".gemini", ".agents", ".env")


class GeminiDialect(AcpDialect):
    tools: Mapping[str, Sequence[str]] = {"read": [READING], "edit": EDITING}

    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        """A run has asked `needs_trust` by now. In a folder not trusted, no mode would hold."""
        arguments = ["--skip-trust", f"--include-directories={access.folder}"]
        if access.headless:
            arguments.append(f"--approval-mode={'yolo' if access.mode == 'full' else 'default'}")
        elif access.mode == "read-only" and not access.contained:
            # Unlike `--policy`, this adds to the user's own rules, which may allow edits.
            arguments.append(f"--admin-policy={_READ_ONLY_POLICY}")
        return Grant(arguments, access.variables())

    def asking(self, command: list[str], rights: WorkerRights) -> list[str]:
        return with_policy(command, rights, os.environ)

    def folder_of(self, call: Json) -> str | None:
        notes = (mapping(one.get("content")).get("text") for one in mappings(call.get("content")))
        at_top = any(string(note).startswith("[current working directory ") for note in notes)
        return "" if at_top else None

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        if told := env.get("GEMINI_CLI_TRUST_WORKSPACE"):
            return told != "true"
        home = gemini_folder(env)
        if not asks_about_trust(home / "settings.json", by_default=True):
            return False
        rules = env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or home / "trustedFolders.json"
        if level := trust_level(Path(rules), project):
            return level == "DO_NOT_TRUST"
        return not headless or any((project / name).exists() for name in _LOADED_WHEN_TRUSTED)


DIALECT = GeminiDialect()
