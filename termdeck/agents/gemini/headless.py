"""`gemini --acp`. With `-p` it could not be asked about a command: it runs all, or none."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.gemini.projects import gemini_folder, text_of
from termdeck.agents.headless.acp import AcpDialect
from termdeck.agents.headless.base import Grant, WorkerRights
from termdeck.agents.logs.fields import Json, mapping, mappings, parse_object, string

_READ_ONLY_POLICY = Path(__file__).with_name("read_only.toml")
_LOADED_WHEN_TRUSTED = (".gemini", ".agents", ".env")
_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+")|//.*|/\*(?s:.*?)\*/')


class GeminiDialect(AcpDialect):
    def grant(self, access: WorkerRights, env: Mapping[str, str]) -> Grant:
        """A run has asked `needs_trust` by now. In a folder not trusted, no mode would hold."""
        arguments = ["--skip-trust", f"--include-directories={access.folder}"]
        if access.headless:
            arguments.append(f"--approval-mode={'yolo' if access.mode == 'full' else 'default'}")
        if access.mode == "read-only" and not access.contained:
            # Unlike `--policy`, this adds to the user's own rules, which may allow edits.
            arguments.append(f"--admin-policy={_READ_ONLY_POLICY}")
        return Grant(arguments, access.variables())

    def folder_of(self, call: Json) -> str | None:
        notes = (mapping(one.get("content")).get("text") for one in mappings(call.get("content")))
        at_top = any(string(note).startswith("[current working directory ") for note in notes)
        return "" if at_top else None

    def needs_trust(self, project: Path, env: Mapping[str, str], headless: bool) -> bool:
        if told := env.get("GEMINI_CLI_TRUST_WORKSPACE"):
            return told != "true"
        security = mapping(_settings(gemini_folder(env) / "settings.json").get("security"))
        if mapping(security.get("folderTrust")).get("enabled") is False:
            return False
        if level := _trust_level(project, env):
            return level == "DO_NOT_TRUST"
        return not headless or any((project / name).exists() for name in _LOADED_WHEN_TRUSTED)


def _trust_level(project: Path, env: Mapping[str, str]) -> str:
    """The longest rule that covers it counts."""
    path = env.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or gemini_folder(env) / "trustedFolders.json"
    rules = _settings(Path(path))
    for folder in sorted(rules, key=len, reverse=True):
        covered = os.path.dirname(folder) if rules[folder] == "TRUST_PARENT" else folder
        if "\0" not in folder and project.resolve().is_relative_to(os.path.realpath(covered)):
            return string(rules[folder])
    return ""


def _settings(path: Path) -> Json:
    return parse_object(_COMMENT.sub(r"\1", text_of(path)))


DIALECT = GeminiDialect()
