"""Carry over tmux's options."""

import re
from contextlib import suppress

from termdeck.admin.tmux_import.habits import TmuxHabits
from termdeck.admin.tmux_import.loading import OPTIONS, LeftOut
from termdeck.admin.tmux_import.proposal import Carried, Proposal
from termdeck.admin.tmux_import.shell_lines import NoEquivalent, name_for, rewritten
from termdeck.config.dotted import Key, spelled, written
from termdeck.config.sections.status import BUILT_IN_SEGMENTS, StatusSettings

_MOST_LINES, _LONGEST_REPEAT_MS = 1_000_000, 10_000
_CLIPBOARD_PROGRAM = re.compile(r"\b(pbcopy|xclip|xsel|wl-copy|clip\.exe|win32yank)\b")
_NOT_NEEDED = (
    *("escape-time", "focus-events", "default-terminal", "terminal-overrides", "terminal-features"),
    *("extended-keys", "xterm-keys", "renumber-windows", "aggressive-resize", "pane-base-index"),
)
_SEGMENT = re.compile(
    r"#\((?P<line>(?:[^()]|\([^()]*\))*)\)|(?P<host>#[Hh]|#\{host\w*\})|%[HIRTklr]"
)
_CLOCK = re.compile(r"%[-_]?[a-zA-Z](?:[-:/., ]*%[-_]?[a-zA-Z])*")


def carry_options(habits: TmuxHabits, proposal: Proposal) -> None:
    options, named = habits.options, habits.set_options

    def carry(option: str, key: Key, value: object, always: bool = False) -> None:
        if always or option in named:
            proposal.set(key, value)
            becomes = f"{spelled(key)} = {written(value)}"
            proposal.carried.append(Carried(f"{option} {options[option]}", becomes))

    carry(
        "history-limit", ("terminal", "scrollback"), min(int(options["history-limit"]), _MOST_LINES)
    )
    carry("mouse", ("terminal", "mouse"), options["mouse"] == "on")
    carry("mode-keys", ("terminal", "copy_keys"), options["mode-keys"], always=True)
    carry("set-clipboard", ("terminal", "clipboard"), options["set-clipboard"] != "off")
    carry(
        "repeat-time", ("keys", "repeat_ms"), min(int(options["repeat-time"]), _LONGEST_REPEAT_MS)
    )
    carry("default-shell", ("shell",), options["default-shell"])
    if options["copy-command"]:
        with suppress(NoEquivalent):
            carry_copy_command(options["copy-command"], proposal)
    if options["base-index"] != "1":
        proposal.left_out.append(
            LeftOut(f"base-index {options['base-index']}", "tabs count from 1")
        )
    _carry_status(habits, proposal)
    if needless := [name for name in named if name.partition("[")[0] in _NOT_NEEDED]:
        proposal.left_out.append(LeftOut(", ".join(needless), "not needed"))
    if others := [name for name in named if name not in (*OPTIONS, *needless)]:
        why = "termdeck has no such setting; for colours, see its themes"
        proposal.left_out.append(LeftOut(", ".join(others), why))


def carry_copy_command(line: str, proposal: Proposal) -> None:
    """termdeck finds the clipboard's program by itself, on whichever machine the client is."""
    if not _CLIPBOARD_PROGRAM.search(line):
        key, line = ("terminal", "copy_command"), rewritten(line)
        proposal.set(key, line)
        row = Carried("copy-pipe", f"{spelled(key)} = {written(line)}")
        if row not in proposal.carried:
            proposal.carried.append(row)


def _carry_status(habits: TmuxHabits, proposal: Proposal) -> None:
    sides = [side for side in ("status-left", "status-right") if side in habits.set_options]
    text = re.sub(r"#\[[^\]]*\]", "", " ".join(habits.options[side] for side in sides))
    segments = []
    for part in _SEGMENT.finditer(text):
        if part["line"]:
            try:
                line = rewritten(part["line"].replace("%%", "%"))
            except NoEquivalent as error:
                proposal.left_out.append(LeftOut(f"the status line's {part[0]}", str(error)))
                continue
            name, every = name_for(line), int(habits.options["status-interval"]) or 15
            name = f"my-{name}" if name in BUILT_IN_SEGMENTS else name
            if "${PWD}" in line:
                # It is meant to fail in some folders, and tmux takes no notice of that.
                line = f"{line.rstrip('; ')} || true"
            table = {"run": line, "every": min(every, 86_400)}
            segments.append(proposal.add_table(("status", "commands"), name, table))
            proposal.carried.append(Carried(f"the status line's {part[0]}", "a segment"))
        else:
            segments.append("host" if part["host"] else "clock")
    if "clock" in segments:
        clock = " ".join(_CLOCK.findall(re.sub(r"#\((?:[^()]|\([^()]*\))*\)", "", text)))
        proposal.set(("status", "clock"), clock)
    if segments:
        shown = list(dict.fromkeys([*proposal.settings[StatusSettings].shown, *segments]))
        proposal.set(("status", "segments"), shown)
        proposal.carried.append(Carried(", ".join(sides), f"status.segments = {written(shown)}"))
