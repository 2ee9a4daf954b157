"""A `trustedFolders.json` and the settings beside it, as several agents keep them. It blocks."""

import os
import re
from pathlib import Path

from termdeck.agents.logs.fields import Json, mapping, parse_object, string, text_in

_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)


def asks_about_trust(settings: Path, by_default: bool) -> bool:
    security = mapping(commented_json(settings).get("security"))
    return bool(mapping(security.get("folderTrust")).get("enabled", by_default))


def trust_level(rules_file: Path, project: Path) -> str:
    """The level of the longest rule that covers `project`, such as `DO_NOT_TRUST`, or ""."""
    rules = commented_json(rules_file)
    for folder in sorted(rules, key=len, reverse=True):
        covered = os.path.dirname(folder) if rules[folder] == "TRUST_PARENT" else folder
        if "\0" not in folder and project.resolve().is_relative_to(os.path.realpath(covered)):
            return string(rules[folder])
    return ""


def commented_json(path: Path) -> Json:
    return parse_object(_COMMENT.sub(r"\1", text_in(path)))
