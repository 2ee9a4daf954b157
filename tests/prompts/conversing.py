"""Read what an agent was really asked, from its own log."""

import os

from termdeck.agents.logs.formats import log_format
from termdeck.core.conversation import EntryKind
from tests.harness.agents import install_fake

QUICK = "[prompts]\nsettle_seconds = 0.1\ntyping_seconds = 0.3\nstill_seconds = 0.5\n"
_EVERY_HABIT = r"""
unreported_subagents = true
reports_done = true
resting_message = 'shell still running'
commands.refused = '^(?P<text>(?P<unknown>Unknown command).*)\n\n---'
commands.compact = ["/compact"]
states = [
    { state = "working", retrying = true, pattern = '^again: (?P<text>.*)\nworking\n---' },
"""


def install_lifelike(termdeck, config=""):
    """The scripted agent, with a profile that knows the habits it has from the real ones."""
    program = install_fake(termdeck, QUICK + config)
    written = termdeck.paths.config_file.read_text()
    termdeck.configure(written.replace("\nstates = [", _EVERY_HABIT))
    return program


def prompts_of(termdeck, session):
    described = termdeck.session(session)
    logs = log_format({"fake": "claude"}.get(described["agent"], described["agent"]))
    log = described["conversation"] and logs.locate(described["conversation"], os.environ)
    entries = {e.key: e for batch in logs.read(log) for e in batch.entries} if log else {}
    return [entry.text.strip() for entry in entries.values() if entry.kind is EntryKind.USER]


def ask(termdeck, session, text):
    """Prompt, and return the reply."""
    try:
        return termdeck.call("prompt", session=session, text=text, wait=True, timeout=60)
    except Exception as error:
        raise AssertionError(f"{error}\n{termdeck.screen(session)}\n{termdeck.log()}") from None
