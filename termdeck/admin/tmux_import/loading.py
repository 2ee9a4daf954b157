"""Load a user's files into the private tmux, without running what they would start."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from termdeck.admin.tmux_import.private_server import PrivateTmux, TmuxRefused
from termdeck.admin.tmux_import.syntax import Statement
from termdeck.config.files import read_text
from termdeck.config.schema import ConfigError

OPTIONS = (
    *("prefix", "prefix2", "repeat-time", "base-index", "mode-keys", "copy-command", "mouse"),
    *("history-limit", "set-clipboard", "default-shell"),
    *("status-left", "status-right", "status-interval"),
)
"""No others are set, because some options are hooks, which run commands."""

_KEY_PLUGINS = {
    "vim-tmux-navigator": "vim-tmux-navigator.tmux",
    "tmux-pain-control": "pain_control.tmux",
    "tmux-sensible": "sensible.tmux",
}
"""These only bind keys and set options, so they are run."""
_BUILT_IN_PLUGINS = {
    "tmux-resurrect": "sessions come back after a reboot by themselves",
    "tmux-continuum": "sessions come back after a reboot by themselves",
    "tmux-yank": "copy mode copies to the clipboard by itself",
    "tmux-copycat": "copy mode searches by regular expression",
    **dict.fromkeys(
        ("tmux-fingers", "tmux-thumbs", "tmux-open", "tmux-urlview", "tmux-fzf-url", "extrakto"),
        "the action `label-paths` copies or opens any path, URL or hash on the screen",
    ),
}
_DEEPEST_NESTING = 20


class TmuxKey(NamedTuple):
    table: str
    name: str


class TmuxBinding(NamedTuple):
    repeats: bool
    statements: Sequence[Statement]


class LeftOut(NamedTuple):
    what: str
    why: str


def usual_files(env: Mapping[str, str]) -> list[Path]:
    """Those that tmux reads as it starts, in its order."""
    home = Path(env.get("HOME") or Path.home())
    config = Path(env.get("XDG_CONFIG_HOME") or home / ".config")
    files = [home / ".tmux.conf", config / "tmux/tmux.conf", home / ".config/tmux/tmux.conf"]
    own = list({os.path.realpath(file): file for file in files if file.is_file()}.values())
    return [file for file in [Path("/etc/tmux.conf")] if file.is_file()] + own


def bindings_of(tmux: PrivateTmux) -> dict[TmuxKey, TmuxBinding]:
    found = {}
    for line in tmux.ask("list-keys").splitlines():
        if match := re.fullmatch(r"bind-key +(-r +)?-T +(\S+) +(\S+) +(.*)", line):
            (key,) = tmux.grammar.statements(f"key {match[3]}", ())
            statements = tmux.grammar.statements(match[4], ("\\;", "\\;\\;"))
            found[TmuxKey(match[2], key.arguments[0])] = TmuxBinding(bool(match[1]), statements)
    return found


def options_of(tmux: PrivateTmux) -> dict[str, str]:
    return {name: tmux.ask("show-options", "-gqv", name).rstrip("\n") for name in OPTIONS}


class ConfigLoader:
    def __init__(self, tmux: PrivateTmux) -> None:
        self._tmux = tmux
        self.left_out: list[LeftOut] = []
        self.named_options: dict[str, None] = {}
        """Every option that the files set, in order, whether or not it was passed on."""
        self._plugins: list[str] = []
        self._queued: list[Statement] = []
        self._open: list[Path] = []

    def load(self, file: Path) -> None:
        """As in tmux, a file with a syntax error counts for nothing, so that is raised."""
        try:
            statements = self._tmux.parse(read_text(file))
        except (ConfigError, TmuxRefused) as error:
            raise TmuxRefused(f"{file}: {error}") from error
        self._open.append(file)
        self._follow(statements)
        self._flush()
        self._open.pop()

    def _follow(self, statements: Sequence[Statement]) -> None:
        for statement in statements:
            try:
                self._follow_one(statement)
            except TmuxRefused as error:
                self.left_out.append(LeftOut(statement.text, str(error)))

    def _follow_one(self, statement: Statement) -> None:
        match statement.name:
            case "bind-key" | "unbind-key":
                self._queued.append(statement)
            case "set-option" | "set-window-option":
                self._set(statement)
            case "source-file":
                self._source(statement)
            case "if-shell":
                condition, *branches = statement.arguments
                taken = branches[:1] if self._holds(condition, statement) else branches[1:]
                self._follow(self._tmux.parse("".join(taken)))
            case "run-shell":
                self._run("".join(statement.arguments))
            case "set-hook":
                raise TmuxRefused("termdeck has events of its own; see `[[hooks]]`")
            case "display-message" | "refresh-client":
                pass
            case _:
                raise TmuxRefused("not run")

    def _set(self, statement: Statement) -> None:
        name, *value = statement.arguments
        if name in ("@plugin", "@tpm_plugins"):
            self._plugins += "".join(value).split()
        elif not name.startswith("@"):
            self.named_options[name] = None
        runs_a_job = "F" in statement.flags and "#(" in statement.text
        if (name in OPTIONS or name.startswith("@")) and not runs_a_job:
            # With no session, only what is global can be set.
            text = statement.text.replace(" ", " -g ", 1)
            self._queued.append(Statement(statement.name, {}, (), text))

    def _source(self, statement: Statement) -> None:
        self._flush()
        here, home = self._open[-1], self._tmux.env.get("HOME", "")
        for pattern in statement.arguments:
            if "F" in statement.flags:
                pattern = pattern.replace("#{d:current_file}", glob.escape(str(here.parent)))
                pattern = self._expanded(pattern)
            pattern = os.path.join(home, re.sub("^~/", "", pattern))
            if not (files := sorted(glob.glob(pattern))) and "q" not in statement.flags:
                raise TmuxRefused("there is no such file")
            for file in map(Path, files):
                if file in self._open or len(self._open) > _DEEPEST_NESTING:
                    raise TmuxRefused("it includes itself")
                self.load(file)

    def _holds(self, condition: str, statement: Statement) -> bool:
        self._flush()
        condition = self._expanded(condition)
        if "F" in statement.flags:
            return condition[:1] not in ("", "0")
        return self._tmux.run(["/bin/sh", "-c", condition])[0] == 0

    def _expanded(self, text: str) -> str:
        if "#" not in text:
            return text
        # Unlike `set-option -F`, `display-message` would take `%` for a part of a date.
        self._tmux.ask("set-option", "-gF", "--", "@termdeck", text.replace("#(", "##("))
        return self._tmux.ask("show-options", "-gv", "@termdeck").removesuffix("\n")

    def _run(self, line: str) -> None:
        path = Path(re.sub("^~", lambda _: self._tmux.env.get("HOME", "~"), line.strip()))
        if path.name == "tpm":
            self._load_plugins(path.parent.parent)
        elif path.name in _KEY_PLUGINS.values() and path.is_file():
            self._run_plugin(path)
        else:
            raise TmuxRefused("not run, so any key that it would bind is missing here")

    def _load_plugins(self, beside_manager: Path) -> None:
        folders = [beside_manager, self._open[0].parent / "plugins"]
        folders.append(Path(self._tmux.env.get("HOME", ""), ".tmux/plugins"))
        for plugin in dict.fromkeys(self._plugins):
            name = plugin.partition("#")[0].rpartition("/")[2].removesuffix(".git")
            if script := _KEY_PLUGINS.get(name):
                scripts = (folder / name / script for folder in folders)
                if installed := next(filter(Path.is_file, scripts), None):
                    self._run_plugin(installed)
                else:
                    self.left_out.append(LeftOut(f"plugin {plugin}", "it is not installed"))
            elif name != "tpm":
                why = _BUILT_IN_PLUGINS.get(name)
                why = f"not needed: {why}" if why else "it works only in tmux"
                self.left_out.append(LeftOut(f"plugin {plugin}", why))

    def _run_plugin(self, script: Path) -> None:
        self._flush()
        self._tmux.run(["/usr/bin/env", "bash", str(script)])

    def _flush(self) -> None:
        queued, self._queued = self._queued, []
        try:
            self._tmux.execute(queued)
        except TmuxRefused as error:
            self.left_out.append(LeftOut(str(self._open[-1]), f"tmux says: {error}"))
