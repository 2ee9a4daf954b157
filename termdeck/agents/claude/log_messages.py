"""Tell what the user typed from what Claude Code, or another agent, wrote in the user's role."""

import re

from termdeck.agents.logs.fields import Json, mapping, string

_INJECTED = ("<system-reminder>", "<ide_opened_file>", "<ide_selection>", "<local-command-caveat>")
_FROM_A_SESSION = "Another Claude session sent a message:"
_ENVELOPES = ("teammate-message", "cross-session-message", "agent-message", "channel")
_OPENING = re.compile(rf"<({'|'.join(_ENVELOPES)})\s([^<>]*)>")
_SENDER = re.compile(r'\b(?:teammate_id|from-name|source)="([^"]*)"')
_ADDRESS = re.compile(r'\bfrom="([^"]*)"')
_SUMMARY = re.compile(r"<summary>([^<]*)</summary>")
_NOT_TYPED = ("task-notification", "peer", "teammate", "coordinator", "channel")


def from_others(record: Json, text: str) -> str | None:
    """What to show of a message that is not the user's, which may be nothing. Otherwise None."""
    origin = string(mapping(record.get("origin")).get("kind"))
    if origin == "human" and not record.get("isMeta"):
        return None
    is_notification = origin == "task-notification" and "<task-notification>" in text
    if is_notification or text.startswith("<task-notification>"):
        return "\n".join(_SUMMARY.findall(text)) or "A task has ended"
    if text.startswith(_FROM_A_SESSION) or _OPENING.match(text):
        return _opened(text) or text
    if record.get("isMeta"):
        return ""
    if origin in _NOT_TYPED or record.get("promptSource") == "system":
        return text
    return None


def _opened(text: str) -> str:
    """The messages inside their envelopes, each under its sender's name."""
    messages = []
    while opening := _OPENING.search(text):
        body, _, text = text[opening.end() :].partition(f"</{opening[1]}>")
        named = _SENDER.search(opening[2]) or _ADDRESS.search(opening[2])
        sender = named[1] if named else "another agent"
        if inner := _OPENING.match(body := body.strip()):
            body = body[inner.end() :].removesuffix(f"</{inner[1]}>").strip()
        messages.append(f"Message from {sender}:\n{body}")
    return "\n\n".join(messages)


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]


def without_context(text: str) -> str:
    """Drop what Claude Code puts before and after a text. The same tags inside it are kept."""
    while (start := text.lstrip()).startswith(_INJECTED):
        _, closed, rest = start.partition(f"</{start[1 : start.index('>')]}>")
        if not closed:
            break
        text = rest.lstrip("\n")
    while text.rstrip().endswith("</system-reminder>") and "\n<system-reminder>" in text:
        text = text.rpartition("\n<system-reminder>")[0].rstrip("\n")
    return text
