"""Everything that tmux has said about a user's configuration."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from termdeck.admin.tmux_import.loading import (
    ConfigLoader,
    LeftOut,
    TmuxBinding,
    TmuxKey,
    bindings_of,
    options_of,
)
from termdeck.admin.tmux_import.meanings import Meaning, Translator
from termdeck.admin.tmux_import.private_server import private_tmux
from termdeck.admin.tmux_import.shell_lines import NoEquivalent
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class KeyHabit:
    key: TmuxKey
    text: str
    repeats: bool
    meaning: Meaning | None
    why_not: str = ""


@dataclass(frozen=True)
class TmuxHabits:
    bound: Sequence[KeyHabit]
    """What differs from a tmux with no configuration."""
    unbound: Sequence[KeyHabit]
    """tmux's own keys that were removed, with what they did."""
    stock: Sequence[KeyHabit]
    """tmux's own keys after the prefix that were left alone."""
    options: Mapping[str, str]
    set_options: Sequence[str]
    """Those that the user or a plugin has set, including those that `options` lacks."""
    left_out: Sequence[LeftOut]


def read_habits(files: Sequence[Path], env: Mapping[str, str]) -> TmuxHabits:
    with private_tmux(env) as tmux:
        stock, stock_options = bindings_of(tmux), options_of(tmux)
        loader = ConfigLoader(tmux)
        for file in files:
            loader.load(file)
        now, options = bindings_of(tmux), options_of(tmux)
        translator = Translator(tmux.parse, int(options["base-index"]))

        def habit(key: TmuxKey, binding: TmuxBinding) -> KeyHabit:
            text = " ; ".join(one.text for one in binding.statements)
            try:
                meaning = translator.meaning(key.name, binding.statements)
            except NoEquivalent as error:
                return KeyHabit(key, text, binding.repeats, None, str(error))
            return KeyHabit(key, text, binding.repeats, meaning)

        changed = (name for name in options if options[name] != stock_options[name])
        kept = {key: one for key, one in now.items() if stock.get(key) == one}
        return TmuxHabits(
            [habit(key, one) for key, one in now.items() if key not in kept],
            [habit(key, one) for key, one in stock.items() if key not in now],
            [habit(key, one) for key, one in kept.items() if key.table == "prefix"],
            options,
            list(dict.fromkeys([*loader.named_options, *changed])),
            loader.left_out,
        )
