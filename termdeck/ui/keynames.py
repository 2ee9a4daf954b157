"""Keys as the screen spells them."""

from termdeck.config.keymap import Keymap
from termdeck.ui.text.spans import Line

Hint = tuple[str, str]
"""(keys, what they do)"""

_SPELLED = {"up": "↑", "down": "↓", "left": "←", "right": "→", "pageup": "PgUp", "pagedown": "PgDn"}


def spelled(key: str) -> str:
    for modifier, mark in (
        ("ctrl+", "^"),
        ("alt+", "Alt+"),
        ("shift+", "Shift+"),
        ("super+", "Super+"),
    ):
        if key.startswith(modifier):
            rest = spelled(key.removeprefix(modifier))
            return mark + (rest.upper() if mark == "^" and len(rest) == 1 else rest)
    return _SPELLED.get(key, key if len(key) == 1 else key.capitalize())


def key_of(keymap: Keymap, mode: str, action: str) -> str:
    """The first key of an action, or "" when it has none."""
    return next(map(spelled, keymap.keys(mode, action)), "")


def chord(keymap: Keymap, action: str) -> str:
    """The prefix and the key of one of the deck's actions."""
    key = key_of(keymap, "deck", action)
    return key and f"{spelled(keymap.prefixes[0])} {key}"


def quickest(keymap: Keymap, action: str) -> str:
    """The action's direct key if the user has given it one, and otherwise its chord."""
    return next(map(spelled, keymap.direct_keys(action)), "") or chord(keymap, action)


def hint_line(hint: Hint) -> Line:
    return [("key", hint[0]), ("muted", f" {hint[1]}")]
