"""Read what an agent was really asked, from its own log."""

import os

from termdeck.agents.logs.formats import log_format
from termdeck.core.conversation import Kind

QUICK = "[prompts]\nsettle_seconds = 0.1\ntyping_seconds = 0.3\nstill_seconds = 0.5\n"


def prompts_of(termdeck, session):
    described = termdeck.session(session)
    logs = log_format({"fake": "claude"}.get(described["agent"], described["agent"]))
    log = described["conversation"] and logs.locate(described["conversation"], os.environ)
    entries = {e.key: e for batch in logs.read(log) for e in batch.entries} if log else {}
    return [entry.text.strip() for entry in entries.values() if entry.kind is Kind.USER]


def ask(termdeck, session, text):
    """Prompt, and return the reply."""
    try:
        return termdeck.call("prompt", session=session, text=text, wait=True, timeout=60)
    except Exception as error:
        raise AssertionError(f"{error}\n{termdeck.screen(session)}\n{termdeck.log()}") from None
