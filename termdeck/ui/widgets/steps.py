"""How far the wheel and the keys of a list move."""

from termdeck.terminal.events import Mouse

WHEEL_LINES = 3
WHEEL_BUTTONS = {4: -1, 5: 1}


def wheel_step(event: Mouse) -> int:
    """-1 for a notch up, 1 for a notch down, and 0 for any other event."""
    return WHEEL_BUTTONS.get(event.button, 0) if event.action == "scroll" else 0


def list_step(action: str, page: int, count: int) -> int:
    """How many rows an action of the `list` mode moves by, among `count`; 0 for any other."""
    ups = {"up": 1, "page-up": page, "top": count}
    downs = {"down": 1, "page-down": page, "bottom": count}
    return downs.get(action, 0) - ups.get(action, 0)
