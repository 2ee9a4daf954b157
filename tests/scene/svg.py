"""Draw a terminal's rows as an SVG picture."""

from html import escape

from termdeck.terminal.colours import standard_rgb
from termdeck.terminal.style import BOLD, DIM, REVERSE, look_of

WIDTH, HEIGHT, MARGIN = 9, 18, 8
INK, PAPER = (0xD3, 0xD9, 0xE6), (0x12, 0x16, 0x1F)
FONT = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="15"'
RARE_GLYPHS = str.maketrans("⎿", "└")  # Few fonts have this corner, which Claude Code draws.


def svg(rows):
    shapes, texts = [], []
    for y, row in enumerate(rows):
        for start, cells, look in _runs(row):
            ink = INK if look.foreground is None else look.foreground
            paper = PAPER if look.background is None else look.background
            ink, paper = (paper, ink) if REVERSE in look.flags else (ink, paper)
            if paper != PAPER:
                place = f'x="{start * WIDTH}" y="{y * HEIGHT}" width="{len(cells) * WIDTH}"'
                shapes.append(f'<rect {place} height="{HEIGHT}" fill="{_css(paper)}"/>')
            # Each character is placed by itself, so that no viewer's font can shift a column.
            placed = [(x, one) for x, cell in enumerate(cells, start) for one in cell.strip()]
            if placed:
                columns = " ".join(str(x * WIDTH) for x, _ in placed)
                style = f'fill="{_css(ink)}"'
                style += ' font-weight="bold"' if BOLD in look.flags else ""
                style += ' opacity=".6"' if DIM in look.flags else ""
                text = escape("".join(one for _, one in placed)).translate(RARE_GLYPHS)
                texts.append(f'<text x="{columns}" y="{y * HEIGHT + 14}" {style}>{text}</text>')
    width, height = len(rows[0].cells) * WIDTH + 2 * MARGIN, len(rows) * HEIGHT + 2 * MARGIN
    size = f'width="{width}" height="{height}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}">',
            f'<rect {size} rx="8" fill="{_css(PAPER)}"/>',
            f'<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges" {FONT}>',
            *shapes,
            *texts,
            "</g></svg>\n",
        ]
    )


def _css(colour):
    return "#" + bytes(standard_rgb(colour) if isinstance(colour, int) else colour).hex()


def _runs(row):
    """Each stretch of one style."""
    start = 0
    for x in range(1, len(row.cells) + 1):
        if x == len(row.cells) or row.styles[x] != row.styles[start]:
            yield start, row.cells[start:x], look_of(row.styles[start])
            start = x
