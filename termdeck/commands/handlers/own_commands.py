import asyncio
import os
import shlex
from collections.abc import Mapping
from dataclasses import replace

from termdeck.agents.launch import Invocation, Launch
from termdeck.commands.approving import check_is_user
from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.registry import Registry
from termdeck.config.own_commands import LINE_LIMIT, CommandPlace, OwnCommand, check_line
from termdeck.config.sections.general import General
from termdeck.core.errors import UsageError
from termdeck.core.secrets import masked
from termdeck.core.text import name_advice, one_line
from termdeck.deck import lifecycle
from termdeck.deck.foreground import current_folder
from termdeck.deck.lifecycle import NewSession
from termdeck.deck.login_shell import as_login_shell
from termdeck.deck.placement import Placement, place, size_for_pane
from termdeck.deck.popups import PopupPurpose, Popups
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session, Stage
from termdeck.deck.shell_lines import branch_at, line_variables, shell_command
from termdeck.turns.event_hooks import EventHooks

SELECTION_VARIABLE = "TERMDECK_SELECTION"
_TITLE_LIMIT = 60
# A browser or an editor that the line starts must outlive the line's terminal.
_IGNORING_HANG_UP = ("/bin/sh", "-c", 'trap "" HUP; exec "$@"', "sh")
_NO_PAGER = {"PAGER": "cat", "GIT_PAGER": "cat"}


async def command_list(context: Context) -> list[dict[str, object]]:
    return [
        {"name": name, "in": one.in_, "key": one.key, "direct": one.direct, "run": masked(one.run)}
        for name, one in context.deck.settings[General].commands.items()
    ]


async def command_run(
    context: Context, name: str, session: str | None, selection: str | None
) -> str | None:
    commands = context.deck.settings[General].commands
    if name not in commands:
        advice = name_advice(name, commands) if commands else "; add a `[commands.NAME]` table"
        raise UsageError(f"the config has no command `{one_line(name)}`{advice}")
    command = commands[name]
    return await _run(context, name, command, shell_command(command.run), session, selection)


async def command_exec(
    context: Context,
    line: str,
    place: CommandPlace | None,
    keep_open: bool,
    session: str | None,
    selection: str | None,
) -> str | None:
    try:
        check_line(line)
    except ValueError as error:
        raise UsageError(f"the line cannot be run: {error}") from error
    command = OwnCommand(line, place or "popup", keep_open=keep_open)
    return await _run(
        context, "", command, shell_command(line, _shell(context)), session, selection
    )


async def hooks(context: Context) -> list[dict[str, object]]:
    return [
        {
            "on": hook.on,
            "run": masked(hook.run),
            "runs": queue.runs,
            "waiting": len(queue.waiting),
            "dropped": queue.dropped,
            "failures": queue.failures,
            "last_failure": queue.last_failure or None,
        }
        for hook, queue in context.deck.part(EventHooks).queues.items()
    ]


async def scratch(context: Context) -> None:
    _check_is_user(context)
    deck, viewpoint = context.deck, context.viewpoint
    popups, folder = deck.part(Popups), await _folder(context, _subject(context, None))
    running = next((one for one in popups if one.purpose.kind == "scratch"), None)
    if running and popups.shown.get(viewpoint) is running:
        popups.put_away(viewpoint)
    elif running and viewpoint in deck.tabs.attached:
        popups.show(viewpoint, running)
    else:
        shell = Invocation([_shell(context)], {}, None)
        if deck.settings[General].login_shell:
            shell = as_login_shell(shell, context.env)
        purpose = PopupPurpose("Scratch shell", "scratch")
        await popups.start(purpose, shell.command, folder, {**context.env, **shell.env}, viewpoint)


async def _run(
    context: Context,
    name: str,
    command: OwnCommand,
    words: list[str],
    session: str | None,
    selection: str | None,
) -> str | None:
    """Returns the id of its session, if it has a pane."""
    _check_is_user(context)
    deck, subject = context.deck, _subject(context, session)
    if subject and subject.machine:
        return await _run_there(context, subject, command, bool(name), selection)
    if context.link and command.in_ not in ("split", "tab"):
        command = replace(command, in_="tab")  # A popup would show on this machine's deck.
    folder = await _folder(context, subject)
    branch = await asyncio.to_thread(branch_at, folder)
    if subject:
        await deck.part(Projects).knowing(subject.record)
    record = subject.record if subject else None
    env = {**context.env, **line_variables(deck, record, folder, branch)}
    env[SELECTION_VARIABLE] = _passable(selection or "", command.run)
    title = name or one_line(masked(command.run), _TITLE_LIMIT)
    if command.in_ == "split" or command.in_ == "tab":
        return await _in_pane(context, title, command, words, folder, env, subject)
    width, height = str(command.width or ""), str(command.height or "")
    purpose = PopupPurpose(title, command.in_, name, width, height, command.keep_open)
    popups, viewpoint = deck.part(Popups), context.viewpoint
    for earlier in popups:
        if (earlier.purpose, earlier.record.cwd) != (purpose, folder):
            continue
        if earlier.stage is Stage.ENDED:
            await popups.close(earlier)
        elif name and command.in_ == "popup" and viewpoint in deck.tabs.attached:
            popups.show(viewpoint, earlier)  # It was put away, and may hold unsaved work.
            return None
    if command.in_ == "background":
        words, env = [*_IGNORING_HANG_UP, *words], env | _NO_PAGER
    await popups.start(purpose, words, folder, env, viewpoint)
    return None


async def _run_there(
    context: Context, subject: Session, command: OwnCommand, is_own: bool, selection: str | None
) -> str:
    """On the machine of a remote pane, since that is where its folder is."""
    given = {
        "line": shlex.join(["sh", "-c", command.run]) if is_own else command.run,
        "place": command.in_,
        "keep_open": command.keep_open,
        "session": subject.id,
        # What was last copied may be a secret of this machine.
        "selection": selection if SELECTION_VARIABLE in command.run else None,
    }
    return str(await run_command(Registry()["command exec"], context, given))


async def _in_pane(
    context: Context,
    title: str,
    command: OwnCommand,
    words: list[str],
    folder: str,
    env: Mapping[str, str],
    subject: Session | None,
) -> str:
    deck, viewpoint = context.deck, context.viewpoint
    # Without its last word it is an ordinary command, whose pane stays.
    launch = Launch(words[:-1] if command.keep_open else words)
    wanted = NewSession(folder, env, name=deck.sessions.free_name(title), launch=launch)
    session = lifecycle.create(deck, wanted)
    split = command.side if command.in_ == "split" else None
    place(deck, session, viewpoint, Placement(split, not split, subject.id if subject else None))
    size_for_pane(deck, session, viewpoint)
    deck.part(Popups).put_away(viewpoint)
    await lifecycle.start(deck, session, launch)
    session.record.check_started()
    return session.id


def _check_is_user(context: Context) -> None:
    """A popup takes the user's keys, and a line runs with the user's rights, such as approving."""
    cure = "`termdeck new` starts a program"
    check_is_user(context, f"commands and popups are left to the user; {cure}")


def _subject(context: Context, named: str | None) -> Session | None:
    deck = context.deck
    if named:
        return deck.sessions.with_pane(named)
    if context.link:
        return None
    # A line from a shell goes to another machine only if that was named.
    panes = deck.sessions.everywhere if context.client else deck.sessions.open
    return panes.get(context.pane or "") or panes.get(deck.tabs.focused(context.viewpoint) or "")


async def _folder(context: Context, subject: Session | None) -> str:
    if subject and not subject.machine:
        return await current_folder(context.deck, subject)
    return context.cwd


def _shell(context: Context) -> str:
    shell = context.deck.settings[General].shell or context.env.get("SHELL") or "/bin/sh"
    return os.path.expanduser(shell)


def _passable(selection: str, line: str) -> str:
    """A long copy from earlier must not stop the commands that have no use for it."""
    if len(selection.encode(errors="replace")) <= LINE_LIMIT:
        return selection.replace("\0", "")
    if SELECTION_VARIABLE in line:
        raise UsageError(f"a command takes a selection of up to {LINE_LIMIT >> 10} KB; select less")
    return ""
