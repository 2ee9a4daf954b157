"""The environment that a program starts with: what is kept of it, and what termdeck adds."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from termdeck import __version__
from termdeck.agents.catalogue import Profiles
from termdeck.config.secrets import is_named_secret, is_secret
from termdeck.config.sections.restore import RestoreSettings
from termdeck.config.settings import Settings
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.run import Run
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.deck.session_events import Closed, Ended, Started
from termdeck.deck.withheld import SECRET_VARIABLE

SESSION_VARIABLE = "TERMDECK_SESSION"
POPUP_VARIABLE = "TERMDECK_POPUP"

# What an outer agent, multiplexer or terminal says about itself would mislead the program. Each
# agent's profile adds its own variables.
_OUTER = re.compile(
    r"AI_AGENT|AGENT|TMUX|TMUX_PANE|STY|WINDOW|ZELLIJ|ZELLIJ_(SESSION_NAME|PANE_ID)|HERDR_\w+"
    r"|TERM_SESSION_ID|TERMCAP|COLUMNS|LINES|VTE_VERSION|WT_SESSION|LC_TERMINAL\w*"
    r"|KITTY_(WINDOW_ID|PID)|ITERM_SESSION_ID|WEZTERM_PANE|ALACRITTY_WINDOW_ID"
    rf"|{SECRET_VARIABLE}|{POPUP_VARIABLE}"
)
# These hold for one login or one terminal, so after a reboot the new login's are the right ones.
_PASSING = re.compile(
    r"_|SHLVL|PWD|OLDPWD|TERM|COLORTERM|TERM_PROGRAM\w*|TERMDECK_SESSION|TMPDIR|GPG_TTY"
    r"|(WAYLAND_)?DISPLAY|XAUTHORITY|WINDOWID|DBUS_\w+|SSH_\w+|XDG_(RUNTIME_DIR|SEAT\w*|VTNR)"
    r"|INVOCATION_ID|JOURNAL_STREAM|MANAGERPID|SYSTEMD_EXEC_PID|XPC_\w+|VSCODE_\w+|\w+_SOCK(ET)?"
    r"|TERMDECK_SELECTION"
)
_LONGEST_SOCKET_PATH = 100


class Environments:
    """Each session's whole environment, secrets included. It is held in memory only."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._whole: dict[str, Mapping[str, str]] = {}
        self._held: set[str] = set()
        """The sessions whose environment the keeper holds with no program."""
        deck.events.listen(Started, self._started)
        deck.events.listen(Ended, lambda ended: self.let_go(ended.session))
        deck.events.listen(Closed, lambda closed: self._whole.pop(closed.session.id, None))

    def keep(self, owner: SessionRecord | Run, env: Mapping[str, str]) -> None:
        """Give a session or a run its environment. Its record gets the part that may be stored."""
        owner.env = storable(env, self._deck.settings, self._deck.profiles)
        if isinstance(owner, SessionRecord):  # A run has the keeper hold the whole of its own.
            self._whole[owner.id] = env

    def whole(self, session_id: str) -> Mapping[str, str]:
        return self._whole[session_id]

    def of(self, record: SessionRecord, fallback: Mapping[str, str]) -> dict[str, str]:
        """What the session had wins. `fallback` gives what could not be kept."""
        return {**fallback, **self._whole.get(record.id, {}), **record.env}

    def refill(self, record: SessionRecord, fallback: Mapping[str, str]) -> None:
        """Make the session's environment whole again, before its program is started again."""
        # The secrets that were given last win, so that a mistyped one can be put right.
        given = {name: fallback[name] for name in fallback.keys() & {SECRET_VARIABLE}}
        self._whole[record.id] = self.of(record, fallback) | given

    def withhold(self, record: SessionRecord) -> None:
        """Take what `restore.secret_variables` names out of a record that was made before that."""
        settings = self._deck.settings
        if (env := without_named(record.env, settings)) != record.env:
            self._whole[record.id], record.env = self.of(record, {}), env
        if typed := record.typed_agent:
            record.typed_agent = replace(typed, env=without_named(typed.env, settings))

    async def hold(self, session: Session) -> None:
        """Have the keeper hold it while the session sleeps, so that it outlives this server."""
        if session.id not in self._whole:
            await self._recall(session)
        self._held.add(session.id)
        await self._deck.keeper.hold(_held_name(session), self.of(session.record, {}))

    async def recall(self, session: Session) -> Mapping[str, str]:
        """Get a sleeping session's environment back from the keeper. It is empty after a reboot."""
        with suppress(TermdeckError):
            if env := await self._deck.keeper.held(_held_name(session)):
                self._whole.setdefault(session.id, env)
                self._held.add(session.id)
        return self._whole.get(session.id, {})

    def let_go(self, session: Session) -> None:
        """Take the environment back from the keeper, which cannot exit while it holds one."""

        async def release() -> None:
            with suppress(TermdeckError):
                await self._deck.keeper.hold(_held_name(session), {})

        if session.id in self._held and not session.asleep:
            self._held.remove(session.id)
            self._deck.events.spawn(release())

    def _started(self, started: Started) -> None:
        self.let_go(started.session)
        if started.kept:
            self._deck.events.spawn(self._recall(started.session))

    async def _recall(self, session: Session) -> None:
        with suppress(TermdeckError):
            if program := session.program:
                self._whole[session.id] = await self._deck.keeper.environment(program.handle)


def _held_name(session: Session) -> str:
    return f"{session.id}-asleep"


def program_environment(
    deck: Deck, record: SessionRecord, caller: Mapping[str, str]
) -> dict[str, str]:
    env, paths = _without_outer(caller, deck.profiles), deck.paths
    env |= {
        SESSION_VARIABLE: record.id,
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "TERM_PROGRAM": "termdeck",
        "TERM_PROGRAM_VERSION": __version__,
        "PWD": record.cwd,
    }
    link = _ssh_link(paths)
    if not link.exists():
        follow_ssh_agent(caller, paths)
    if link.is_symlink() and len(os.fsencode(link)) <= _LONGEST_SOCKET_PATH:
        env["SSH_AUTH_SOCK"] = str(link)
    return env


def storable(env: Mapping[str, str], settings: Settings, profiles: Profiles) -> dict[str, str]:
    """The part of `env` that holds no secret, and will still be true after a reboot."""
    return {
        name: value
        for name, value in _without_outer(env, profiles).items()
        if not (_PASSING.fullmatch(name) or is_secret(name, value, settings[RestoreSettings]))
    }


def without_named(env: Mapping[str, str], settings: Settings) -> dict[str, str]:
    named = settings[RestoreSettings]
    return {name: value for name, value in env.items() if not is_named_secret(name, named)}


def _without_outer(env: Mapping[str, str], profiles: Profiles) -> dict[str, str]:
    return {
        name: value
        for name, value in env.items()
        if not (_OUTER.fullmatch(name) or profiles.is_session_variable(name))
    }


def follow_ssh_agent(caller: Mapping[str, str], paths: Paths) -> None:
    """Programs reach the SSH agent through a link, so each new login can bring its own."""
    link, target = _ssh_link(paths), caller.get("SSH_AUTH_SOCK", "")
    if os.path.isabs(target) and target != str(link):
        fresh = link.with_suffix(".new")
        with suppress(OSError):
            fresh.unlink(missing_ok=True)
            fresh.symlink_to(target)
            fresh.replace(link)


def current_ssh_agent(paths: Paths) -> str | None:
    """The socket of the latest login's agent, while that is there."""
    link = _ssh_link(paths)
    if not link.exists():
        return None
    return str(link if len(os.fsencode(link)) <= _LONGEST_SOCKET_PATH else link.readlink())


def _ssh_link(paths: Paths) -> Path:
    return paths.run / "ssh.sock"
