"""The status line: which figures it has, and which of them fit."""

from collections.abc import Mapping, Sequence

from termdeck.config.sections.status import StatusSettings
from termdeck.ui.client import Client
from termdeck.ui.feature import Segment, StatusFigure
from termdeck.ui.status_commands import StatusCommands
from termdeck.ui.text.spans import Line, clip, width

_DOT, _SPACE = ("muted", " · "), ("text", " ")
_COMMAND_CELLS = 48


def figures_of(client: Client, segments: Mapping[str, Segment]) -> list[StatusFigure]:
    """Popups that are out of sight, and a load that is too high, show whatever the user lists."""
    settings = client.deck.settings[StatusSettings]
    figures = list(segments["popups"](client))
    for name in settings.shown:
        if name not in settings.commands:
            figures += segments[name](client)
        elif result := client.deck.part(StatusCommands).results.get(name):
            line = [("error", f"✗ {name}")] if result.failure else [("text", result.said)]
            figures += [StatusFigure(clip(line, _COMMAND_CELLS))] if width(line) else []
    return figures if "load" in settings.shown else [*figures, *segments["overload"](client)]


def status_line(figures: Sequence[StatusFigure], room: int, spare: int) -> Line:
    """`room` is all that there is, and `spare` what is left beside the hints that are needed.

    A figure with a short form is always there. The others are added in order, if they fit.
    """
    vital = {place: one.line for place, one in enumerate(figures) if one.short}
    shown = dict(vital)
    if width(_in_order(shown)) > max(spare, room // 3):
        shorts = [span for one in figures if one.short for span in (_SPACE, *one.short)][1:]
        shown = {min(vital): clip(shorts, room)} if vital else {}
    for place, figure in enumerate(figures):
        # With nothing urgent, the first figure has room even beside a long list of hints.
        limit = spare if shown else max(spare, room // 6)
        if not figure.short and width(_in_order(shown | {place: figure.line})) <= limit:
            shown[place] = figure.line
    return _in_order(shown)


def _in_order(lines: Mapping[int, Line]) -> Line:
    return [span for place in sorted(lines) for span in (_DOT, *lines[place])][1:]
