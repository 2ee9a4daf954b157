"""The status line: which figures it has, and which of them fit."""

from collections.abc import Mapping, Sequence

from termdeck.config.sections.status import StatusSettings
from termdeck.ui.client import Client
from termdeck.ui.feature import Segment, StatusFigure
from termdeck.ui.status_commands import StatusCommands
from termdeck.ui.text.spans import Line, clip, width

_DOT, _SPACE = ("muted", " · "), ("text", " ")
_COMMAND_CELLS = 48
_HINT_CELLS = 38
"""The figures take their short forms rather than leave the hints fewer cells than this."""


def figures_of(client: Client, segments: Mapping[str, Segment]) -> list[StatusFigure]:
    """Hidden popups, bad links and a load that is too high show whatever the user lists."""
    settings = client.deck.settings[StatusSettings]
    figures = [*segments["popups"](client), *segments["links"](client)]
    for name in settings.shown:
        if name not in settings.commands:
            figures += segments[name](client)
        elif result := client.deck.part(StatusCommands).results.get(name):
            line = [("error", f"✗ {name}")] if result.failure else [("text", result.said)]
            figures += [StatusFigure(clip(line, _COMMAND_CELLS))] if width(line) else []
    return figures if "load" in settings.shown else [*figures, *segments["overload"](client)]


def status_line(figures: Sequence[StatusFigure], room: int, spare: int) -> Line:
    """`room` is all that there is, and `spare` what is left beside the hints that are needed.

    The vital figures are always there. The others are added in order, if they fit.
    """
    shown = {place for place, one in enumerate(figures) if one.vital}
    short = width(_joined(figures, shown, short=False)) > max(
        min(spare, room - _HINT_CELLS), room // 3
    )
    for place in range(len(figures)):
        # With nothing vital, one figure has room even beside a long list of hints.
        limit = spare if shown else max(spare, room // 6)
        if width(_joined(figures, shown | {place}, short)) <= limit:
            shown.add(place)
    return clip(_joined(figures, shown, short), room)


def _joined(figures: Sequence[StatusFigure], shown: set[int], short: bool) -> Line:
    line: Line = []
    after_short = False
    for figure in (figures[place] for place in sorted(shown)):
        brief = figure.short if short else None
        line += [_SPACE if brief and after_short else _DOT, *(brief or figure.line)]
        after_short = bool(brief)
    return line[1:]
