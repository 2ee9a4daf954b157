"""Sessions, with RalphTerm's fields beside those of `termdeck ls`."""

import asyncio
import os
import textwrap
from collections import defaultdict
from dataclasses import replace
from typing import Any

from termdeck.agents.catalogue import profile_named, profile_running
from termdeck.commands.declaration import flag, option
from termdeck.commands.declared.sessions import FALLBACK, STATES
from termdeck.commands.handlers.sessions import SIZE_LIMIT, describe
from termdeck.config.sections.http import HttpSettings
from termdeck.core.conversation import Entry, EntryKind
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.permissions import PERMISSIONS
from termdeck.core.session import EndReason, SessionRecord, State
from termdeck.core.signal import Signal, SignalKind
from termdeck.core.text import one_line, visible
from termdeck.inbox.signals import Signals
from termdeck.server.http.caller import UUID_TAIL, HttpCaller
from termdeck.server.http.openapi import array, record
from termdeck.server.http.refusal import Refusal
from termdeck.server.http.route import Json, Route
from termdeck.server.http.start_lock import SessionStartLock

SIGNAL_NAMES = {
    SignalKind.COMPLETED: "COMPLETED",
    SignalKind.FAILED: "FAILED",
    SignalKind.REVIEW_DONE: "REVIEW_DONE",
    SignalKind.PLAN_READY: "PLAN_READY",
    SignalKind.QUESTION: "QUESTION",
}
INPUT = (
    option("text", "", "What to type."),
    flag("enter", "Press Enter."),
    option("key", "", "Keys to press after the text, such as `ctrl+c`.", many=True),
)

_NEW = (
    option("agent", "", "claude, codex, opencode, ralph, shell, or one from the config."),
    option("prompt", "", "The first prompt."),
    option("cwd", "", "The folder to start in.", "path"),
    option("command", "", "A program to run in the agent's place."),
    option("args", "", "Further arguments.", many=True),
    option("cols", "", "The terminal's width (120).", "int"),
    option("rows", "", "Its height (40).", "int"),
    option("name", "", "A name for it."),
    option("model", "", "The agent's model."),
    option("permission", "", "What the agent may do unasked.", choices=PERMISSIONS),
    FALLBACK,
    flag("worktree", "Give it a branch and a checkout of its own."),
    option("docker", "", "Run it in a container of this image."),
)
_SESSION = record(
    id="string",
    session="string",
    name="string",
    agent="string",
    status=("running", "exited", "cancelled", "failed"),
    state=STATES,
    signal=(*SIGNAL_NAMES.values(), None),
    approval_pending="boolean",
    exit_code="integer?",
)


async def _create(caller: HttpCaller) -> Json:
    given, deck = caller.arguments, caller.deck
    if not (given["agent"] or given["command"]):
        raise UsageError("say what to start: give `agent` or `command`")
    size = [usual if given[k] is None else given[k] for k, usual in (("cols", 120), ("rows", 40))]
    if not all(1 <= side <= SIZE_LIMIT for side in size):
        raise UsageError(f"`cols` and `rows` each take a number from 1 to {SIZE_LIMIT}")
    if not await asyncio.to_thread(os.path.isdir, cwd := caller.path(given["cwd"])):
        raise UsageError(f"`cwd` is no folder: {one_line(cwd)}")
    profile = profile_named(deck.profiles, given["agent"]) if given["agent"] else None
    if program := given["command"]:
        # Another program would not know the agent's options, so its prompt is typed instead.
        profile = profile_running(deck.profiles, program)
    takes_prompt = bool(profile and profile.prompt)
    if given["args"] and not program and not (program := profile and profile.program):
        raise UsageError("`args` needs a `command` here")
    failed: list[str] = []
    async with deck.part(SessionStartLock):
        limit = deck.settings[HttpSettings].max_sessions
        if sum(one.state is not State.EXITED for one in deck.sessions) >= limit:
            raise Refusal(429, f"{limit} sessions run; cancel one, or raise `http.max_sessions`")
        starting = replace(caller, progress=failed.append).run(
            "new",
            agent=profile and profile.name,
            command=[program, *given["args"]] if program else [],
            prompt=given["prompt"] if takes_prompt else None,
            cwd=cwd,
            size="{}x{}".format(*size),
            tab=True,
            no_focus=True,
            fallback_agent=given["fallback_agent"],
            **{name: given[name] for name in ("name", "model", "permission", "worktree", "docker")},
        )
        try:
            # Shielded: a client that hangs up must not leave a session half made.
            id = await asyncio.shield(starting)
        except TermdeckError as error:
            if not failed:
                raise
            return {"id": failed[0] + UUID_TAIL, "session": failed[0], "failure": str(error)}
    if given["prompt"] and not takes_prompt and (session := deck.sessions.open.get(id)):
        deck.sessions.type(session, given["prompt"].encode() + b"\r")
    return {"id": id + UUID_TAIL, "session": id, "failure": None}


async def _signals(caller: HttpCaller) -> defaultdict[str, list[Signal]]:
    """By session, newest first."""
    inbox = caller.deck.part(Signals)
    await asyncio.shield(inbox.loaded)
    by_session = defaultdict(list)
    for signal in inbox.recent():
        by_session[signal.session].append(signal)
    return by_session


def _described(caller: HttpCaller, session: SessionRecord, own: list[Signal]) -> Json:
    return describe(caller.deck, session) | {
        "id": session.id + UUID_TAIL,
        "session": session.id,
        "status": _status(session),
        "signal": next((SIGNAL_NAMES[one.kind] for one in own if one.kind in SIGNAL_NAMES), None),
        "approval_pending": any(one.pending and one.kind is SignalKind.APPROVAL for one in own),
    }


def _status(session: SessionRecord) -> str:
    if session.end_reason is None:
        return "running"
    if session.end_reason is EndReason.CANCELLED:
        return "cancelled"
    ran_to_its_end = session.end_reason in (EndReason.EXITED, EndReason.FAILED)
    return "exited" if ran_to_its_end and not session.failure else "failed"


async def _list(caller: HttpCaller) -> list[Json]:
    signals, records = await _signals(caller), caller.deck.sessions.records.values()
    shown = (one for one in records if caller.arguments["all"] or not one.closed)
    return [_described(caller, one, signals[one.id]) for one in shown]


async def _one(caller: HttpCaller) -> Json:
    session = caller.record
    return _described(caller, session, (await _signals(caller))[session.id])


async def _input(caller: HttpCaller) -> None:
    await caller.run("send", **caller.arguments)


async def _approval(caller: HttpCaller) -> Json:
    session, approved = caller.record, caller.arguments["approved"]
    for signal in reversed((await _signals(caller))[session.id]):
        if signal.pending and signal.kind is SignalKind.APPROVAL:
            await caller.run("approve" if approved else "deny", request=signal.id)
            return {"id": session.id + UUID_TAIL, "approved": approved}
    raise Refusal(409, f"{session.name} waits for no approval")


async def _transcript(caller: HttpCaller) -> str:
    id = caller.record.id
    try:
        entries = (await caller.run("transcript show", transcript=id))["entries"]
    except TermdeckError:  # Nothing has been said yet, so the screen is all there is.
        rows = (await caller.run("capture", session=id, scrollback=True))["rows"]
        return "\n".join(rows).rstrip() + "\n"
    return await asyncio.to_thread(lambda: "".join(map(_plain, entries)))


def _plain(fields: dict[str, Any]) -> str:
    """A subagent's work is indented under its call."""
    work = "".join(map(_plain, fields.pop("entries", ())))
    entry = Entry.from_json(fields)
    call, mark = entry.tool, "(rewound) " if entry.rewound and entry.kind is EntryKind.USER else ""
    parts = [f"{call.name} {call.subject or call.input}", call.diff, call.result] if call else []
    own = "".join(visible(part).rstrip("\n") + "\n" for part in (entry.text, *parts) if part)
    return mark + own + textwrap.indent(work, "    ")


_ONE = "/v1/sessions/{session}"
ROUTES = (
    Route(
        "POST",
        "/v1/sessions",
        "Start a session.",
        _create,
        _NEW,
        schema=record(id="string", session="string", failure="string?"),
    ),
    Route(
        "GET",
        "/v1/sessions",
        "List the sessions.",
        _list,
        (flag("all", "Add the closed ones."),),
        schema=array(_SESSION),
    ),
    Route("GET", _ONE, "Describe a session.", _one, schema=_SESSION),
    Route("POST", f"{_ONE}/input", "Type into a session.", _input, INPUT, status=202),
    Route(
        "POST",
        f"{_ONE}/approval",
        "Approve once, or deny, what a session asks.",
        _approval,
        (option("approved", "", "False denies.", "flag", required=True),),
        status=202,
        schema=record(id="string", approved="boolean"),
    ),
    Route("GET", f"{_ONE}/transcript", "Read a session's transcript.", _transcript, text=True),
)
