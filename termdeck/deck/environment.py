"""The environment that a program starts with."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from termdeck import __version__
from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.paths import Paths

SESSION_VARIABLE = "TERMDECK_SESSION"

# What an outer agent, multiplexer or terminal says about itself would mislead the program.
_OUTER = re.compile(
    r"CLAUDECODE|CLAUDE_PID|CLAUDE_CODE_(CHILD_SESSION|ENTRYPOINT|SESSION_ID|SSE_PORT|EXECPATH)"
    r"|CLAUDE_CODE_MESSAGING_\w+|AI_AGENT|AGENT|GEMINI_CLI"
    r"|CODEX_(SANDBOX\w*|THREAD_ID|SESSION_ID|CI)|OPENCODE|OPENCODE_PID"
    r"|TMUX|TMUX_PANE|STY|WINDOW|ZELLIJ|ZELLIJ_(SESSION_NAME|PANE_ID)|HERDR_\w+"
    r"|TERM_SESSION_ID|TERMCAP|COLUMNS|LINES|VTE_VERSION|WT_SESSION|LC_TERMINAL\w*"
    r"|KITTY_(WINDOW_ID|PID)|ITERM_SESSION_ID|WEZTERM_PANE|ALACRITTY_WINDOW_ID"
)
# These hold for one login or one terminal, so after a reboot the new login's are the right ones.
_PASSING = re.compile(
    r"_|SHLVL|PWD|OLDPWD|TERM|COLORTERM|TERM_PROGRAM\w*|TERMDECK_SESSION|TMPDIR|GPG_TTY"
    r"|(WAYLAND_)?DISPLAY|XAUTHORITY|WINDOWID|DBUS_\w+|SSH_\w+|XDG_(RUNTIME_DIR|SEAT\w*|VTNR)"
    r"|INVOCATION_ID|JOURNAL_STREAM|MANAGERPID|SYSTEMD_EXEC_PID|XPC_\w+|VSCODE_\w+|\w+_SOCK(ET)?"
)
_LONGEST_SOCKET_PATH = 100


def program_environment(
    caller: Mapping[str, str], session: str, cwd: str, paths: Paths
) -> dict[str, str]:
    env = {name: value for name, value in caller.items() if not _OUTER.fullmatch(name)}
    env |= {
        SESSION_VARIABLE: session,
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
        "TERM_PROGRAM": "termdeck",
        "TERM_PROGRAM_VERSION": __version__,
        "PWD": cwd,
    }
    link = _ssh_link(paths)
    if not link.exists():
        follow_ssh_agent(caller, paths)
    if link.is_symlink() and len(os.fsencode(link)) <= _LONGEST_SOCKET_PATH:
        env["SSH_AUTH_SOCK"] = str(link)
    return env


def storable(env: Mapping[str, str], settings: RestoreSettings | None = None) -> dict[str, str]:
    """The part of `env` that holds no secret, and will still be true after a reboot."""
    from termdeck.config.secrets import is_secret

    settings = settings or RestoreSettings()
    return {
        name: value
        for name, value in env.items()
        if not (_OUTER.fullmatch(name) or _PASSING.fullmatch(name))
        and not is_secret(name, value, settings)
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


def _ssh_link(paths: Paths) -> Path:
    return paths.run / "ssh.sock"
