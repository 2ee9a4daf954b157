"""Take the README's picture from the running program, with the real agents: `make picture`."""

import subprocess
from html import escape
from pathlib import Path

import pytest

from termdeck.terminal.colours import standard_rgb
from termdeck.terminal.style import BOLD, DIM, REVERSE, look_of
from tests.harness.agents import await_request, prepare_real, start_agent

SIZE = (132, 34)
CELL = (8.43, 17)
INK, PAPER = (0xD3, 0xD9, 0xE6), (0x12, 0x16, 0x1F)


def css(colour):
    return "#" + bytes(standard_rgb(colour) if isinstance(colour, int) else colour).hex()


def runs(row):
    """Each stretch of one style, cut at blanks so that no viewer can squeeze them."""
    start = 0
    for x in range(1, len(row.cells) + 1):
        ends = x == len(row.cells) or row.styles[x] != row.styles[start]
        if ends or (row.cells[x] == " ") != (row.cells[start] == " "):
            yield start, x - start, "".join(row.cells[start:x]), look_of(row.styles[start])
            start = x


def svg(rows):
    width, height = CELL
    shapes, texts = [], []
    for y, row in enumerate(rows):
        for x, count, text, look in runs(row):
            ink = INK if look.foreground is None else look.foreground
            paper = PAPER if look.background is None else look.background
            ink, paper = (paper, ink) if REVERSE in look.flags else (ink, paper)
            if paper != PAPER:
                place = f'x="{x * width:.1f}" y="{y * height}" width="{count * width + 0.4:.1f}"'
                shapes.append(f'<rect {place} height="{height}" fill="{css(paper)}"/>')
            if text.strip():
                columns = " ".join(f"{(x + n) * width:.1f}" for n in range(len(text)))
                style = f'fill="{css(ink)}"' + ' font-weight="bold"' * (BOLD in look.flags)
                style += ' opacity=".6"' * (DIM in look.flags)
                place = f'x="{columns}" y="{y * height + 13}"'
                texts.append(f"<text {place} {style}>{escape(text)}</text>")
    size = f'width="{SIZE[0] * width + 16:.0f}" height="{SIZE[1] * height + 16}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14"'
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}><rect {size} rx="8" fill="{css(PAPER)}"/>'
    )
    return "\n".join(
        [head, f'<g transform="translate(8 8)" {font}>', *shapes, *texts, "</g></svg>\n"]
    )


@pytest.mark.agents
def test_take_the_picture(termdeck):
    termdeck.folder = Path.home() / "shop"
    subprocess.run(["git", "init", "-q", termdeck.folder], check=True)
    termdeck.configure('theme = "midnight"')
    prepare_real(termdeck)
    console = termdeck.attach(size=SIZE, env={"COLORTERM": "truecolor"})
    console.see("No sessions yet")
    parser = start_agent(termdeck, "claude", name="parser", permission="edits")
    migrate = start_agent(termdeck, "codex", name="migrate", split="right")
    shell = termdeck.new(split="down")
    termdeck.call("pane resize", direction="down", cells=7)
    script = "WRITE: parser.py RETRIES = 3\nSAY: The parser now **retries** three times."
    termdeck.call("prompt", session=parser, text=f"Add retries\n{script}", wait=True)
    termdeck.call("prompt", session=migrate, text="RUN: alembic upgrade head")
    await_request(termdeck, migrate)
    termdeck.call("send", session=shell, text="git status -s", enter=True)
    console.see("?? parser.py", "alembic upgrade head", "+1", "1 finished")
    console.prefix("s")
    console.see("y once")
    Path(__file__).parents[1].joinpath("docs", "deck.svg").write_text(svg(console.terminal.rows()))
