"""What each process imports. That is most of its start-up time, and of its memory."""

import os
import re
import subprocess
import sys

import pytest

from termdeck.core.daemon import python_module
from tests.harness.waiting import until

pytestmark = pytest.mark.cold

# Python then names each module that it imports, on standard error.
VERBOSE = {"PYTHONVERBOSE": "1"}
HEAVY = {"asyncio", "click", "dataclasses", "hashlib", "inspect", "peewee", "pyte", "subprocess"}
SERVER_LIBRARIES = {"peewee", "psutil", "pyte", "urwid", "wcwidth", "xdg_base_dirs"}
"""Those that an attached deck of shells needs."""
NOT_IN_SERVER = (
    *("bz2", "difflib", "email", "html", "http", "logging.handlers", "lzma", "pickle", "tempfile"),
    *("urwid.display.raw", "urwid.event_loop", "urwid.vterm", "urwid.widget.listbox"),
    *("termdeck.agents.guard.judge", "termdeck.agents.claude.log_records", "termdeck.cli"),
    *("termdeck.commands.declared.runs", "termdeck.plans.parsing", "termdeck.ralph"),
)
MOST_OWN_MODULES = 600
"""In the server. About a tenth over what it has, so that only a careless import passes it."""


def imported(output):
    """Without those that Python imports in any case."""
    bare = subprocess.run([sys.executable, "-v", "-c", ""], capture_output=True, text=True).stderr
    ours, always = (set(re.findall(r"import '([\w.]+)' #", text)) for text in (output, bare))
    assert "termdeck.core.paths" in ours
    return ours - always


def libraries(modules):
    tops = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
    return {name for name in tops if not name.startswith("_")} - {"termdeck"}


def test_the_usual_commands_import_nothing_heavy(termdeck):
    id = termdeck.new("cat")
    for words in (
        ["new", "--tab", "--", "cat"],
        ["ls"],
        ["ls", "--json"],
        ["send", id, "x", "--enter"],
        ["capture", id],
        ["wait", id, "--state", "exited", "--timeout", "0.01"],
        ["prompt", id, "x"],
        ["signals"],
        ["server", "status"],
    ):
        modules = imported(termdeck.run(*words, env=VERBOSE, status=None).stderr)
        assert not modules & HEAVY, words
        assert libraries(modules) == {"xdg_base_dirs"}, words
        assert sum(name.startswith("termdeck.commands.declared.") for name in modules) <= 4, words


def test_the_hook_and_the_client_import_still_less(termdeck):
    env = os.environ | VERBOSE | {"TERMDECK_SESSION": termdeck.new("cat")}
    hook = subprocess.run(
        python_module("termdeck.cli.hook"), env=env, input="{}", capture_output=True, text=True
    )
    # With no terminal, the client refuses only after its imports.
    for output in (hook.stderr, termdeck.run(env=VERBOSE, status=1).stderr):
        modules = imported(output)
        assert not modules & {*HEAVY, "typing", "termdeck.commands"}
        assert libraries(modules) == {"xdg_base_dirs"}


def test_the_server_and_the_keeper_import_only_what_they_use(termdeck):
    termdeck.run("new", "--", "sh", "-c", "echo re''ady; cat", env=VERBOSE)
    termdeck.attach().see("ready")
    # The last of what follows an attach is the search for transcripts.
    until(lambda: "import 'termdeck.transcripts.refresh'" in termdeck.log())
    server = imported(termdeck.paths.server_log.read_text())
    assert libraries(server) - {"typing_extensions", "backports"} <= SERVER_LIBRARIES
    assert sorted(server & set(NOT_IN_SERVER)) == []
    assert "wcwidth._wcwidth_c" not in server or "wcwidth.textwrap" not in server
    assert sum(name.startswith("termdeck.") for name in server) <= MOST_OWN_MODULES

    keeper = imported(termdeck.paths.keeper_log.read_text())
    assert libraries(keeper) == {"ptyprocess", "xdg_base_dirs"}
    assert not keeper & {*HEAVY, "bz2", "lzma", "traceback", "typing"}
