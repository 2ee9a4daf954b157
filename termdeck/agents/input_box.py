"""Read an agent's input box."""

from termdeck.agents.profile import Profile
from termdeck.agents.rules import BoxRule
from termdeck.agents.view import ScreenView, view_of, without_margin
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.style import look_of

_DIM = 2


def read_input_box(profile: Profile, terminal: Terminal) -> str | None:
    """The draft as it is shown: "" when the box is empty, None when no box is on screen."""
    return draft_in(profile.box, view_of(terminal).beside(profile.sidebar))


def draft_in(rule: BoxRule | None, view: ScreenView) -> str | None:
    if rule is None or not (view.cursor_shown or rule.hidden_cursor):
        return None
    x, y = view.cursor
    text = view.text
    if rule.edge and (edges := list(rule.edge.finditer(text))):
        right = view.column_at(edges[-1].end())
        rows = ("".join(row.cells[:right]).replace("\xa0", " ") for row in view.rows)
        text = "".join(row.rstrip(" ") + "\n" for row in rows)
    position = 0
    while match := rule.pattern.search(text, position):
        start, end = match.span("draft")
        first, last = text.count("\n", 0, start), text.count("\n", 0, end)
        if first > y:
            break
        if y <= last:
            draft = without_margin(match["draft"], rule.margin)
            return "" if _is_placeholder(rule, view, draft, x, y) else draft
        position = match.start() + 1
    return None


def _is_placeholder(rule: BoxRule, view: ScreenView, draft: str, x: int, y: int) -> bool:
    """A placeholder begins under the cursor."""
    row = view.rows[y]
    rest = "".join(row.cells[x:]).strip()
    if not draft or not rest or not rest.startswith(draft.partition("\n")[0]):
        return False
    if rule.placeholder and rule.placeholder.match(" ".join(draft.split())):
        return True
    return _DIM in look_of(row.styles[min(x + 1, len(row.styles) - 1)]).flags
