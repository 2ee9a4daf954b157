"""A folder is all that an agent needs, and nothing outside it knows the agent's name."""

import ast
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import termdeck
from termdeck.agents.catalogue import load_profiles
from termdeck.agents.folders import built_in_tables
from tests.harness.settings import settings_from

PACKAGE = Path(termdeck.__file__).parent

SCRIBE = {
    "profile.toml": """
program = "scribe"
log_format = "scribe"
headless = ["--batch"]
channel = "scribe-pipe"
session_variables = ["SCRIBE_RUN_*"]
""",
    "dialogs.toml": """
[fragments]
end = '\\n\\s*\\Z'

[[dialogs]]
name = "command"
pattern = '^Run (?P<command>.+)\\?{{end}}'
""",
    "logs.py": """
from termdeck.agents.logs.base import Batch, LogFormat, agent_folder
from termdeck.agents.logs.jsonl import file_log
from termdeck.core.conversation import Details, Entry, EntryKind

class ScribeLogs(LogFormat):
    folder_variables = ("SCRIBE_HOME",)

    def logs(self, env, prefix=""):
        paths = agent_folder(env, "SCRIBE_HOME", ".scribe").glob(f"{prefix}*.txt")
        return [file_log(path.stem, path) for path in paths]

    def read(self, log, cursor=""):
        yield Batch([Entry("1", EntryKind.USER, log.path.read_text())], Details(), "end")

LOGS = ScribeLogs()
""",
    "headless.py": """
from termdeck.agents.headless.base import Dialect, Grant

class ScribeDialect(Dialect):
    def grant(self, rights, env):
        return Grant([f"--may={rights.mode}"])

    def read(self, event, result):
        return ""

DIALECT = ScribeDialect()
""",
    "channel.py": """
from termdeck.agents.channel import Channel

class ScribeChannel(Channel):
    def launch(self, options):
        return ["--pipe"], {}

CHANNEL = ScribeChannel()
""",
}
USE_SCRIBE = """
import json, sys
from termdeck.agents.catalogue import load_profiles
from termdeck.config.settings import load_settings
from termdeck.core.paths import Paths

profiles = load_profiles(load_settings(Paths()))
scribe = profiles["scribe"]
imported_at_start = [name for name in sys.modules if name.startswith("termdeck.agents.scribe")]

from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.command import worker_invocation
from termdeck.agents.launch import Launch, invocation
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import Scope

index = Transcripts(Paths())
index.scan(Scope())
print(json.dumps({
    "imported at start": imported_at_start,
    "asks": scribe.dialogs[0].pattern.search("Run ls?\\n\\n")["command"],
    "marks its children": profiles.is_session_variable("SCRIBE_RUN_ID"),
    "launch": invocation(scribe, Launch(), "sh").command,
    "worker": worker_invocation(scribe, "", WorkerRights("edits", "/")).command,
    "found": [[hit.conversation.agent, hit.snippet] for hit in index.search("quince")],
}))
"""


def test_a_new_folder_is_a_new_agent(tmp_path, paths):
    copy = shutil.copytree(PACKAGE, tmp_path / "site" / "termdeck")
    (copy / "agents" / "scribe").mkdir()
    for name, text in SCRIBE.items():
        (copy / "agents" / "scribe" / name).write_text(text)
    (tmp_path / "one.txt").write_text("Plant a quince")
    output = subprocess.check_output(
        [sys.executable, "-c", USE_SCRIBE],
        cwd=copy.parent,
        env=os.environ | {"PYTHONPATH": str(copy.parent), "SCRIBE_HOME": str(tmp_path)},
    )
    assert json.loads(output) == {
        "imported at start": [],
        "asks": "ls",
        "marks its children": True,
        "launch": ["scribe", "--pipe"],
        "worker": ["scribe", "--batch", "--may=edits"],
        "found": [["scribe", "Plant a quince"]],
    }


def test_session_variables_come_from_every_profile(paths):
    agents = {"mine": {"session_variables": "MINE_PID"}}
    profiles = load_profiles(settings_from({"agents": agents}, paths.config_file))
    marks = ["MINE_PID", "CLAUDECODE", "CODEX_SANDBOX_NETWORK_DISABLED", "GEMINI_CLI", "OPENCODE"]
    settings = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "OPENCODE_PERMISSION", "GEMINI_API_KEY"]
    assert list(filter(profiles.is_session_variable, marks + settings)) == marks


def words_of_code(path):
    """Its identifiers, its imports, and its strings but for those that are prose."""
    for node in ast.walk(ast.parse(path.read_text())):
        for field in ("id", "attr", "name", "module", "value"):
            word = getattr(node, field, None)
            if isinstance(word, str) and " " not in word:
                yield word


@pytest.mark.slow
def test_no_code_outside_an_agents_folder_names_it():
    # These two are also ordinary words here: a command of termdeck's, and the user's shell.
    agents = built_in_tables().keys() - {"ralph", "shell"}
    named = [
        (str(path.relative_to(PACKAGE)), word)
        for path in PACKAGE.rglob("*.py")
        for word in words_of_code(path)
        for agent in agents
        if re.search(rf"(?<![A-Za-z])(?i:{agent})(?![a-z])", word)
        and not re.search(rf"(?<![A-Za-z]){agent.upper()}[A-Z]", word)  # As in PIPE.
        and path.parent != PACKAGE / "agents" / agent
    ]
    assert named == []
