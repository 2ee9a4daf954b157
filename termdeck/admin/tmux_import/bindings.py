"""Carry over tmux's prefix and keys."""

import re
from collections import Counter

from termdeck.admin.tmux_import.habits import KeyHabit, TmuxHabits
from termdeck.admin.tmux_import.loading import LeftOut, TmuxKey
from termdeck.admin.tmux_import.meanings import Meaning
from termdeck.admin.tmux_import.options import carry_copy_command
from termdeck.admin.tmux_import.proposal import Carried, Proposal
from termdeck.admin.tmux_import.shell_lines import NoEquivalent
from termdeck.config.keymap import DIRECT, check_direct, default_modes
from termdeck.config.rebinding import Rebinding
from termdeck.core.errors import TermdeckError
from termdeck.core.keys import key_name, normalise_key

_MOUSE = re.compile("Mouse|Wheel|Click")
_COPY_TABLES = {"vi": ("copy-mode-vi", "scrollback"), "emacs": ("copy-mode", "scrollback-emacs")}
_USUAL_COPY_KEYS = ("y", "Enter", "M-w", "C-w", "MouseDragEnd1Pane")
_SHOWN_AS = {
    "prefix": "prefix ",
    "root": "",
    "copy-mode": "copy mode ",
    "copy-mode-vi": "copy mode ",
}
_WAYS_TO_ALL = ("help", "palette")
"""`unbind -a` leaves these, or there would be no way to termdeck's other actions."""
_LARGEST_STEP = 200


class KeyCarrier:
    def __init__(self, habits: TmuxHabits, proposal: Proposal) -> None:
        self._habits, self._proposal = habits, proposal
        self._keymap = proposal.settings.keymap
        self._keys = Rebinding(proposal.settings)
        copy_table, copy_mode = _COPY_TABLES[habits.options["mode-keys"]]
        self._tables = {"root": DIRECT, "prefix": "deck", copy_table: copy_mode}
        self._prefixes = list(self._keymap.prefixes)
        self._losses: list[tuple[str, str, str]] = []
        """Each a table, an action, and the key that it has lost."""
        self._repeating = list(self._keymap.repeat)
        self._steps: Counter[int] = Counter()

    def carry(self) -> None:
        habits, proposal = self._habits, self._proposal
        self._carry_prefixes()
        self._carry_unbound()
        # The others depend on which keys are direct.
        for habit in sorted(
            habits.bound, key=lambda one: (one.key.table != "root", one.key.table != "prefix")
        ):
            try:
                self._carry_bound(habit)
            except (NoEquivalent, TermdeckError) as error:
                proposal.left_out.append(LeftOut(f"{_shown(habit.key)}: {habit.text}", str(error)))
        self._carry_stock()
        # What had a small letter is used more, and chooses first.
        for loss in sorted(self._losses, key=lambda loss: loss[2].isupper()):
            self._make_up_for(*loss)
        proposal.set(("keys", "repeat"), self._repeating)
        for cells, _ in self._steps.most_common(1):
            proposal.set(("keys", "resize_cells"), min(cells, _LARGEST_STEP))
        proposal.changes |= self._keys.changes()

    def _carry_prefixes(self) -> None:
        prefixes = []
        for option in ("prefix", "prefix2"):
            if (name := self._habits.options[option]) == "None":
                continue
            try:
                prefixes.append(normalise_key(name))
            except TermdeckError as error:
                self._proposal.left_out.append(LeftOut(f"{option} {name}", str(error)))
            else:
                self._proposal.carried.append(Carried(f"{option} {name}", "the prefix"))
        self._prefixes = list(dict.fromkeys(prefixes)) or self._prefixes
        self._proposal.set(("keys", "prefix"), self._prefixes)
        for key in self._prefixes:
            for table in ("deck", DIRECT) if key not in self._keymap.prefixes else ():
                self._lose(table, self._keys.take(table, key), key)

    def _carry_unbound(self) -> None:
        """A key that does something else here than it did in tmux was not what the user removed."""
        removed: dict[str, list[str]] = {}
        for habit in self._habits.unbound:
            table, key = self._tables.get(habit.key.table), _key_of(habit.key)
            action = habit.meaning.action if habit.meaning else ""
            if table and action not in _WAYS_TO_ALL and self._keys.owner(table, key) == action:
                self._keys.take(table, key)
                removed.setdefault(habit.key.table, []).append(habit.key.name)
        for table, names in removed.items():
            self._proposal.carried.append(Carried(_SHOWN_AS[table] + " ".join(names), "unbound"))

    def _carry_bound(self, habit: KeyHabit) -> None:
        table, meaning = self._tables.get(habit.key.table), habit.meaning
        if table is None:
            if habit.key.table in _SHOWN_AS:
                return  # It is for the other `mode-keys`, so tmux does not use it either.
            raise NoEquivalent("termdeck has no key tables of your own")
        if meaning and meaning.pipe:
            if habit.key.name not in _USUAL_COPY_KEYS:
                raise NoEquivalent("a copy goes to one command, whichever key made it")
            carry_copy_command(meaning.pipe, self._proposal)
        if _MOUSE.search(habit.key.name):
            raise NoEquivalent("the mouse cannot be rebound; it scrolls, selects and copies")
        if meaning is None:
            raise NoEquivalent(habit.why_not)
        if not (key := _key_of(habit.key)):
            raise NoEquivalent("termdeck has no such key")
        if becomes := self._bind(table, key, meaning, habit):
            remarks = [
                f"but {', '.join(meaning.passes_to)} get the key" if meaning.passes_to else ""
            ]
            becomes = ", ".join(filter(None, [becomes, *remarks, meaning.caveat]))
            self._proposal.carried.append(Carried(_shown(habit.key), becomes))

    def _bind(self, table: str, key: str, meaning: Meaning, habit: KeyHabit) -> str:
        """Returns what the key does now, or nothing if there is nothing to tell."""
        keys, is_direct = self._keys, self._keys.owner(DIRECT, key)
        sends_itself = meaning.sends == habit.key.name or (
            meaning.action == "send-prefix" and key in self._prefixes
        )
        if sends_itself and (table == DIRECT or is_direct or key in self._prefixes):
            self._lose(table, keys.take(table, key), key)
            return "goes to the program"
        if table == DIRECT:
            check_direct(self._prefixes, key)
        elif meaning.passes_to:
            raise NoEquivalent("only a key with no prefix can pass through")
        mode = self._keymap.modes["deck" if table == DIRECT else table]
        if table not in ("deck", DIRECT) and is_direct == meaning.action:
            keys.take(table, key)  # Then the direct key works in copy mode too.
            return ""
        if meaning.command and mode.name == "deck":
            name = self._proposal.add_table(("commands",), meaning.name, meaning.command)
            action = keys.add_command(name)
            becomes = f"commands.{name} ({meaning.command['in']}): {meaning.command['run']}"
        elif any(one.action == meaning.action for one in mode.bindings):
            action = becomes = meaning.action
        else:
            raise NoEquivalent("that action does not work there")
        self._lose(table, keys.give(table, key, action), key)
        if meaning.passes_to:
            programs = [*self._keymap.passthrough.get(key, ()), *meaning.passes_to]
            self._proposal.set(("keys", "passthrough", key), list(dict.fromkeys(programs)))
        if meaning.stops_at_edge:
            self._proposal.set(("keys", "wrap"), False)
        if meaning.cells:
            self._steps[meaning.cells] += 1
        if habit.repeats and table == "deck":
            self._repeating += [] if key in self._repeating else [key]
            return f"{becomes}, and repeats"
        return becomes

    def _carry_stock(self) -> None:
        """tmux's own keys go to the actions that have none by default, and take nothing."""
        keyless = {one.action for one in default_modes()["deck"].bindings if not one.keys}
        different = []
        for habit in self._habits.stock:
            key, action = _key_of(habit.key), habit.meaning.action if habit.meaning else ""
            owner = self._keys.owner("deck", key)
            if key and action in keyless - {"send-prefix"} and not owner:
                self._keys.give("deck", key, action)
                becomes = f"{action}, as in any tmux"
                self._proposal.carried.append(Carried(_shown(habit.key), becomes))
            elif owner and owner != action and key.isalpha():
                different.append(f"{key} {owner}")
        if different:
            why = f"these keep termdeck's meaning: {', '.join(different)}"
            self._proposal.left_out.append(LeftOut("tmux's own keys", why))

    def _lose(self, table: str, action: str | None, key: str) -> None:
        if action:
            self._losses.append((table, action, key))

    def _make_up_for(self, table: str, action: str, key: str) -> None:
        keys = self._keys
        keyless = not (keys.keys(table, action) or keys.keys(DIRECT, action))
        if keyless and table == "deck" and len(key) == 1:
            unbound = {_key_of(habit.key) for habit in self._habits.unbound}
            taken = {*self._prefixes, *unbound, *(_key_of(one.key) for one in self._habits.bound)}
            # Ctrl and these letters are Tab, Enter and Backspace to many terminals.
            with_ctrl = key_name(key, ["ctrl"]) if key.isalpha() and key not in "hijmHIJM" else ""
            others = filter(None, (key.swapcase(), with_ctrl, key_name(key, ["alt"])))
            if free := [one for one in others if not (one in taken or keys.owner(table, one))]:
                keys.give(table, free[0], action)
        lead = "prefix " if table == "deck" else ""
        has = [f"{lead}{one}" for one in keys.keys(table, action)]
        has += keys.keys(DIRECT, action) if table == "deck" else []
        nowhere = "in the palette" if table in ("deck", DIRECT) else "on no key"
        now = f"on {' and '.join(has)}" if has else nowhere
        self._proposal.moved.append(Carried(f"{action} loses {lead}{key}", f"it is {now}"))


def _key_of(key: TmuxKey) -> str:
    """Empty for the mouse, the keypad and tmux's `User` keys."""
    try:
        return normalise_key(key.name)
    except TermdeckError:
        return ""


def _shown(key: TmuxKey) -> str:
    return _SHOWN_AS.get(key.table, f"table {key.table}, ") + key.name
