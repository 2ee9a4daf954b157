"""Claude Code shows its mode below its input box, and logs `/model` and its timers."""

import re
import time
from dataclasses import replace

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent
from termdeck.agents.claude.log_messages import tagged
from termdeck.agents.logs.fields import Json, iso_time, mapping, mappings, number, string

_UNNAMED = {"auto mode": "auto", "don't ask": "dontAsk"}
_MODE_OPTIONS = ("--permission-mode=", "--dangerously-skip-permissions")
_LATE_SECONDS = 120
"""It rounds a timer up to a whole minute."""


def choices_of(agent: IdleAgent) -> Choices:
    below_box = agent.screen.text.rpartition("───\n")[2]
    # The user's own status line is there too, and may say anything.
    row = "".join(re.findall(r"^  ([⏵⏸].*)", below_box, re.M)[-1:])
    named = agent.mode_in(row)
    unnamed = next((mode for sign, mode in _UNNAMED.items() if sign in row), None)
    if not (named or unnamed):
        return Choices(obstacle=MODE_HIDDEN)
    if _has_timer(agent):
        return Choices(obstacle="it has scheduled a prompt for itself")
    return replace(
        _model(agent),
        permission=named or "default",
        dropped=_MODE_OPTIONS,
        arguments=["--permission-mode", unnamed] if unnamed else [],
    )


def _model(agent: IdleAgent) -> Choices:
    """With no flag, a resume takes the model of the last reply."""
    chosen, named = Choices(), ""
    for record in agent.records("<command-name>/model<", "Set model to", '"type":"assistant"'):
        text = string(mapping(record.get("message")).get("content") or record.get("content"))
        if not _is_recent(agent, record):
            continue
        if record.get("type") == "assistant":
            chosen = Choices(model="") if chosen.obstacle else chosen
        elif text.startswith("<command-name>/model<"):
            named = tagged(text, "command-args").strip()
        elif text.startswith("<local-command-stdout>Set model to"):
            unused = "the model that was picked in it has not replied yet, and would be forgotten"
            chosen = Choices(model=named) if named else Choices(obstacle=unused)
    return chosen


def _has_timer(agent: IdleAgent) -> bool:
    """A timer is no process, and fires only while the agent runs."""
    timers, wakes_at = 0, 0.0
    for record in agent.records('"name":"Cron', '"name":"ScheduleWakeup"'):
        for block in mappings(mapping(record.get("message")).get("content")):
            timers += {"CronCreate": 1, "CronDelete": -1}.get(string(block.get("name")), 0)
            if block.get("name") == "ScheduleWakeup":
                delay = number(mapping(block.get("input")).get("delaySeconds"))
                wakes_at = iso_time(record.get("timestamp")) + delay + _LATE_SECONDS if delay else 0
    return timers > 0 or wakes_at > time.time()


def _is_recent(agent: IdleAgent, record: Json) -> bool:
    return iso_time(record.get("timestamp")) >= agent.started_at - 1
