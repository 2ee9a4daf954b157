"""What a tmux binding does, in termdeck's terms."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import field, replace

from termdeck.admin.tmux_import.copy_mode import COPY_ACTIONS
from termdeck.admin.tmux_import.private_server import TmuxRefused
from termdeck.admin.tmux_import.shell_lines import (
    NoEquivalent,
    in_folder,
    name_for,
    rewritten,
    sending,
)
from termdeck.admin.tmux_import.syntax import Statement
from termdeck.config.own_commands import check_line
from termdeck.core.dataclass import dataclass

_WAYS = {"L": "left", "R": "right", "U": "up", "D": "down"}
_PLAIN = {
    "break-pane": "break-pane",
    "choose-buffer": "paste",
    "clear-history": "clear-scrollback",
    "copy-mode": "scrollback",
    "customize-mode": "settings",
    "detach-client": "detach",
    "display-panes": "pane-numbers",
    "find-window": "find-session",
    "join-pane": "move-pane",
    "kill-pane": "close",
    "kill-window": "close-tab",
    "last-pane": "last-pane",
    "last-window": "last-tab",
    "list-keys": "help",
    "move-pane": "move-pane",
    "new-session": "switch-project",
    "next-layout": "next-layout",
    "next-window": "next-tab",
    "paste-buffer": "paste",
    "previous-window": "previous-tab",
    "refresh-client": "redraw",
    "rename-session": "rename",
    "rename-window": "rename-tab",
    "respawn-pane": "restart",
    "rotate-window": "rotate-panes",
    "send-prefix": "send-prefix",
    "source-file": "reload-config",
    "suspend-client": "suspend",
}
_BY_FLAG = {
    "select-pane": {f: f"focus-{way}" for f, way in _WAYS.items()}
    | {"l": "last-pane", "T": "rename"},
    "resize-pane": {f: f"resize-{way}" for f, way in _WAYS.items()} | {"Z": "zoom"},
    "swap-pane": {"U": "swap-previous", "D": "swap-next"},
    "select-window": {"n": "next-tab", "p": "previous-tab", "l": "last-tab"},
    "select-layout": {"n": "next-layout", "E": "even-grid"},
    "switch-client": {"n": "next-project", "p": "previous-project", "t": "switch-project"},
    "copy-mode": {"u": "page-back"},
    "next-window": {"a": "next-waiting"},
    "choose-tree": {"s": "switch-project"},
}
_BY_TARGET = {
    "select-pane": {"+": "next-pane", "-": "previous-pane", "!": "last-pane"},
    "swap-pane": {"+": "swap-next", "-": "swap-previous"},
    "select-window": {"+": "next-tab", "-": "previous-tab", "!": "last-tab"},
    "swap-window": {"+": "move-tab-right", "-": "move-tab-left"},
}
_TARGETS = {"+1": "+", "-1": "-", "{next}": "+", "{previous}": "-", "{last}": "!"}
_BY_ARGUMENT = {
    "even-horizontal": "even-columns",
    "even-vertical": "even-rows",
    "main-vertical": "main-left",
    "main-horizontal": "main-top",
    "tiled": "even-grid",
    "synchronize-panes": "synchronize",
    "mouse": "toggle-mouse",
}
_EDITORS = ("vim", "nvim", "lvim", "fzf", "emacs", "hx", "kak", "nano", "lazygit", "ssh")
_GREP = re.compile(r"""grep(?: +-\w+)* +(?:'([^']*)'|"([^"]*)"|([^\s)]+))""")
_PASS_IN_SHELL = re.compile(r"(.*)&& *tmux (send[^)|]*)\)? *\|\| *tmux (.*)", re.DOTALL)
_SHORT_FORMATS = {"#S": "#{session_name}", "#W": "#{window_name}"}


@dataclass(frozen=True)
class Meaning:
    """Either `action` or `command` is set."""

    action: str = ""
    command: Mapping[str, object] = field(default_factory=dict)
    """A table for `[commands.NAME]`."""
    name: str = ""
    sends: str = ""
    """The key that the command types, in tmux's spelling, if it types just one."""
    passes_to: tuple[str, ...] = ()
    cells: int = 0
    stops_at_edge: bool = False
    pipe: str = ""
    caveat: str = ""


class Translator:
    def __init__(self, parse: Callable[[str], list[Statement]], base_index: int) -> None:
        self._parse, self._base_index = parse, base_index

    def meaning(self, key: str, statements: Sequence[Statement]) -> Meaning:
        """Raises NoEquivalent."""
        kept = [one for one in statements if not _is_incidental(one)] or list(statements)
        if not kept:
            raise NoEquivalent("it does nothing")
        first, names = kept[0], [one.name for one in kept]
        if len(kept) == 1 or names == ["swap-window", "select-window"]:
            return self._one(key, first)
        if set(names) <= {"send-keys", "clear-history"} and "X" not in first.flags:
            return _typing(kept)
        if names[1:] == ["send-keys"] and (typed := _opening_with_line(*kept)):
            return typed
        if "X" in first.flags or first.name in ("copy-mode", "split-window", "select-pane"):
            return replace(self._one(key, first), caveat="only its first command")
        meanings = [self._one(key, one) for one in kept]
        if any(meaning != meanings[0] for meaning in meanings):
            raise NoEquivalent("a key does one thing here")
        return meanings[0]

    def _nested(self, key: str, text: str) -> Meaning:
        try:
            return self.meaning(key, self._parse(text))
        except TmuxRefused as error:
            raise NoEquivalent(f"tmux says: {error}") from error

    def _one(self, key: str, statement: Statement) -> Meaning:
        name, flags, arguments = statement.name, statement.flags, statement.arguments
        match name:
            case "confirm-before" | "command-prompt" | "choose-tree" if arguments:
                return self._prompted(key, arguments[0])
            case "command-prompt":
                return Meaning("palette")
            case "if-shell":
                return self._conditional(key, *arguments)
            case "run-shell" if arguments:
                return self._shell(key, arguments[0], "C" in flags)
            case "split-window" | "new-window":
                return _opening(statement)
            case "display-popup":
                return _popup(statement)
            case "send-keys":
                return _in_copy_mode(arguments) if "X" in flags else _typing([statement])
            case "select-window" if number := re.fullmatch(r":?=?(\d+)", flags.get("t", "")):
                # Whoever binds a digit to its own number goes by the number in the tab bar.
                by_label = key.endswith(number[1]) and number[1] != "0"
                tab = int(number[1]) if by_label else int(number[1]) - self._base_index + 1
                if 1 <= tab <= 10:
                    return Meaning(f"tab-{tab}")
        if action := _simple_action(statement):
            step = "".join(arguments) if action.startswith("resize-") else ""
            return Meaning(action, cells=int(step) if step.isdecimal() else 0)
        if name == "switch-client" and "T" in flags:
            raise NoEquivalent("termdeck has no key tables of your own")
        raise NoEquivalent("termdeck has no such action")

    def _prompted(self, key: str, template: str) -> Meaning:
        meaning = self._nested(key, template)
        if re.search("%[%1]", str(meaning.command.get("run", ""))):
            raise NoEquivalent("a command cannot ask for text first")
        return meaning

    def _conditional(self, key: str, condition: str, yes: str, no: str = "") -> Meaning:
        if "pane_at_" in condition and not (yes and no):
            meaning = self._nested(key, yes or no)
            if meaning.action.startswith("focus-"):
                return replace(meaning, stops_at_edge=True, caveat="and stops at the edge")
        if not (yes and no):
            return replace(self._nested(key, yes or no), caveat="without its condition")
        if_so, if_not = self._nested(key, yes), self._nested(key, no)
        if if_so.sends and (programs := _programs_in(condition)):
            if if_so.sends.replace("\\\\", "\\") != key:
                raise NoEquivalent("it sends the program another key")
            return replace(if_not, passes_to=programs)
        if if_so == if_not or {if_so.action, if_not.action} == {"detach", "scratch"}:
            return if_so if if_not.action == "detach" else if_not
        raise NoEquivalent("termdeck cannot test its condition")

    def _shell(self, key: str, line: str, is_tmux_command: bool) -> Meaning:
        if is_tmux_command:
            return self._nested(key, line)
        if passing := _PASS_IN_SHELL.fullmatch(line):
            return self._conditional(key, *passing.groups())
        if re.search(r"(?i)tmux\S* .*\bsource(-file)?\b", line):
            return Meaning("reload-config")
        if wrapped := re.fullmatch(r"""tmux ((?:'[^']*'|"[^"$`]*"|[^'"|&;$`<>])*)""", line.strip()):
            return self._nested(key, re.sub(r"""(?<=\s)(#\{\w+\})(?=\s|$)""", r"'\1'", wrapped[1]))
        for short, long in _SHORT_FORMATS.items():
            line = line.replace(short, long)
        return _picker(line) or _command(rewritten(line), {"in": "background"})


def _is_incidental(statement: Statement) -> bool:
    pause = statement.name == "run-shell" and re.fullmatch(
        r"(sleep [\d.]+)?", "".join(statement.arguments)
    )
    return bool(pause) or statement.name in ("display-message", "refresh-client")


def _simple_action(statement: Statement) -> str | None:
    name, flags = statement.name, statement.flags
    by_flag = _BY_FLAG.get(name, {})
    if action := next((by_flag[flag] for flag in flags if flag in by_flag), None):
        return action
    target = flags.get("t", flags.get("s", "")).lstrip(":.")
    if action := _BY_TARGET.get(name, {}).get(_TARGETS.get(target, target)):
        return action
    if name in ("select-layout", "set-option", "set-window-option") and statement.arguments:
        return _BY_ARGUMENT.get(statement.arguments[0])
    if name == "refresh-client" and flags:
        return None
    return "find-session" if name == "choose-tree" else _PLAIN.get(name)


def _line_of(statement: Statement) -> str:
    """One argument is a shell line, and several are a program's words."""
    arguments = statement.arguments
    return arguments[0] if len(arguments) == 1 else shlex.join(arguments)


def _command(line: str, table: Mapping[str, object], name: str = "") -> Meaning:
    try:
        check_line(line)
    except ValueError as error:
        raise NoEquivalent(f"its shell line will not do: {error}") from error
    return Meaning(command={"run": line, **table}, name=name_for(name or line))


def _opening(statement: Statement) -> Meaning:
    flags, line = statement.flags, _line_of(statement)
    is_tab, folder = statement.name == "new-window", flags.get("c", "")
    caveat = "at half the pane's size" if flags.keys() & set("flp") else ""
    if not line and (not folder or "#{" in folder or folder == "."):
        ways = ("right", "left") if "h" in flags else ("down", "up")
        return Meaning("new-tab" if is_tab else f"split-{ways['b' in flags]}", caveat=caveat)
    if picker := _picker(line):
        return picker
    place = (
        {"in": "tab"} if is_tab else {"in": "split", "side": "right" if "h" in flags else "down"}
    )
    run = in_folder(folder, rewritten(line) or 'exec "$SHELL" -l')
    return replace(_command(run, place, flags.get("n", "")), caveat=caveat)


def _opening_with_line(opening: Statement, sent: Statement) -> Meaning | None:
    """A new shell and a line that is typed into it, as in `neww ; send top Enter`."""
    if opening.name not in ("new-window", "split-window") or opening.arguments or sent.flags:
        return None
    if len(sent.arguments) != 2 or sent.arguments[1] not in ("Enter", "C-m"):
        return None
    line = f'"$SHELL" -ic {shlex.quote(sent.arguments[0])}; exec "$SHELL"'
    meaning = _opening(replace(opening, arguments=(line,)))
    return replace(meaning, name=name_for(opening.flags.get("n") or sent.arguments[0]))


def _popup(statement: Statement) -> Meaning:
    flags, line = statement.flags, _line_of(statement)
    if picker := _picker(line):
        return picker
    if re.fullmatch(r"|\$SHELL|(\S*/)?(ba|z|fi)?sh", line) or re.search(
        r"tmux .*\b(attach|new)", line
    ):
        return Meaning("scratch")
    table: dict[str, object] = {"in": "popup"}
    for flag, side in (("w", "width"), ("h", "height")):
        if re.fullmatch(r"[1-9]\d{0,3}|([1-9]\d?|100)%", flags.get(flag, "")):
            table[side] = flags[flag]
    if "E" not in flags:
        table["keep_open"] = True
    return _command(in_folder(flags.get("d", ""), rewritten(line)), table)


def _picker(line: str) -> Meaning | None:
    """The many scripts that pick one of tmux's sessions."""
    if re.search(r"sessionizer|sessionx|\bsesh\b|\btms\b|tmux switch", line):
        return Meaning("switch-project", caveat="in place of its script")
    return None


def _typing(statements: Sequence[Statement]) -> Meaning:
    lines = []
    for one in statements:
        if one.flags.keys() & set("tMH"):
            raise NoEquivalent("termdeck cannot send that")
        if re.search(r"\[\d+;\d+u|\[27;\d+;\d+~", one.text):
            raise NoEquivalent("not needed: programs get such keys as they are")
        if one.name == "clear-history":
            lines.append('termdeck pane clear --session "$TERMDECK_SESSION_ID"')
        elif "R" in one.flags and not one.arguments:
            lines.append(sending(["C-l"], literal=False))
        elif one.arguments:
            lines.append(sending(one.arguments, "l" in one.flags))
    if not lines:
        raise NoEquivalent("it does nothing")
    words = [word for one in statements for word in one.arguments]
    clears = any(one.name == "clear-history" for one in statements)
    name = "clear" if clears or not words else "-".join(["send", *words[0].split()[:2]])
    meaning = _command(" && ".join(lines), {"in": "background"}, name)
    return replace(meaning, sends=words[0] if len(words) == len(statements) == 1 else "")


def _in_copy_mode(arguments: Sequence[str]) -> Meaning:
    name, *rest = arguments or [""]
    if name not in COPY_ACTIONS:
        raise NoEquivalent("copy mode has no such action")
    if name.startswith("search-") and rest and "%" not in rest[-1]:
        raise NoEquivalent("copy mode cannot keep a search on a key")
    return Meaning(COPY_ACTIONS[name], pipe=rest[0] if "pipe" in name and rest else "")


def _programs_in(condition: str) -> tuple[str, ...]:
    """The programs that a condition looks for: those that its `grep` accepts, or that it names."""
    patterns = ["".join(groups) for groups in _GREP.findall(condition)]
    found = []
    for name in _EDITORS:
        # `ps` prints a state before the name, and `pane_current_command` is the name alone.
        for pattern in patterns:
            with suppress(re.error):
                if any(re.search(pattern, line, re.IGNORECASE) for line in (name, f"S+ {name}")):
                    found.append(name)
    if not found:
        named = re.findall("[a-z]+", condition.replace("vim", " vim nvim "))
        found = [name for name in _EDITORS if name in named]
    return tuple(dict.fromkeys(found))
