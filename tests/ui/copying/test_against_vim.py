"""The same keys on the same seeded text, in copy mode and in vim."""

import asyncio
import json
import random
import subprocess

import pytest

from termdeck.ui.copying.walker import Walker
from termdeck.ui.terminal_text import lines_from
from tests.ui.copying.copy_mode import CopyMode, terminal_with

PLAIN = [*"foo bar_1 a x Ab ab 42 . , -> ( ) ( ) [ ] { } src/a.py ... _".split(), *" " * 14]
WIDE = [*PLAIN, *"漢字 かな カナ 한글 é naïve 漢".split()]
BY_TEXT = [*"hlwbeWBE0^$%;,+-", "ge", "gE", *(f"{way}{char}" for way in "fFtT" for char in "a.(漢")]
SEARCHES = ["/foo\r", "?a.\r", "/\\<a\\>\r", "?^x\r", "/[0-9]\r", "/AB\r", "?字$\r", "n", "N"]
SCRIPT = """
set encoding=utf-8 cpoptions+=%M selection=old virtualedit=block ignorecase smartcase scrolloff=0
set nowrap
edit text
new | wincmd p | resize 10
let results = []
for [top, line, column, keys] in json_decode(readfile('cases')[0])
  silent! execute "normal! f\\<C-A>/foo\\r"
  call winrestview({'topline': top, 'lnum': line})
  call setcursorcharpos(line, column)
  execute 'normal! ' . (column > 1 ? 'hl' : '0')
  let @" = ''
  for key in keys
    silent! execute 'normal! ' . key
  endfor
  call add(results, [line('w0'), line('.'), charcol('.'), @"])
endfor
call writefile([json_encode(results)], 'results')
qall!
"""


def seeded_lines(chance, words):
    lengths = (chance.choice([0, 0, 1, 3, 8, 14, 25]) for _ in range(40))
    return [*("".join(chance.choices(words, k=n)).rstrip() for n in lengths), "last foo"]


def in_vim(folder, lines, cases):
    (folder / "text").write_text("\n".join(lines) + "\n")
    (folder / "cases").write_text(json.dumps(cases))
    (folder / "script").write_text(SCRIPT)
    command = ["vim", "-N", "-u", "NONE", "-i", "NONE", "-n", "--not-a-term", "-S", "script"]
    subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    return json.loads((folder / "results").read_text())


async def in_copy_mode(terminal, cases):
    starts = [rows.start for rows in lines_from(terminal, 0, older=False)]
    results = []
    async with CopyMode(terminal) as mode:
        viewport = mode.view.viewport
        for top, line, column, keys in cases:
            await mode.press(
                "f", "\u0101", *("/foo\r" if any(key[-1] in "nN" for key in keys) else "")
            )
            walker = Walker(terminal, (starts[line - 1], 0))
            walker.index = column - 1
            viewport.top = starts[top - 1]
            viewport.go(*walker.at)
            mode.copies.clear()
            for key in keys:
                count, named = key[:-1], {"\x05": "ctrl+e", "\x19": "ctrl+y"}.get(key[-1])
                await mode.press(*([*count, named] if named else key))
            walker = Walker(terminal, viewport.at)
            place = [starts.index(walker.rows.start) + 1, walker.index + 1]
            results.append([viewport.top + 1, *place, "".join(mode.copies)])
    return results


def differences(folder, seed, words, columns, make_keys, view, count=300):
    chance = random.Random(seed)
    lines = seeded_lines(chance, words)
    cases = []
    for _ in range(count):
        line = chance.randint(1, len(lines))
        top = min(max(1, line - chance.randrange(10)), len(lines) - 9)
        column = chance.randint(1, max(1, len(lines[line - 1])))
        cases.append([top, line, column, make_keys(chance)])
    ours = asyncio.run(in_copy_mode(terminal_with(lines, columns), cases))
    return [
        (case, lines[case[1] - 1], view(mine), view(vims))
        for case, mine, vims in zip(cases, ours, in_vim(folder, lines, cases), strict=True)
        if view(mine) != view(vims)
    ]


def counted(chance, keys, most=3):
    """`0` would be part of a count, and `%` takes one as a percentage."""
    picked = chance.choices(keys, k=chance.randint(1, most))
    return [key if key in "0%$^" else chance.choice(["", "", "2", "3"]) + key for key in picked]


def place(result):
    return result[1:3]


@pytest.mark.parametrize("columns", [13, 200])
def test_motions_by_text_cross_wrapped_rows_and_wide_characters(tmp_path, columns):
    def keys(chance):
        return counted(chance, BY_TEXT) + chance.choices(["{", "}"], k=chance.randint(0, 2))

    assert differences(tmp_path, columns, WIDE, columns, keys, place, 800) == []


def test_sentences(tmp_path):
    def keys(chance):
        """vim refuses a count that reaches past the text's end, where this goes to the end."""
        return [f"{chance.randint(8, 30)}G", "w", *counted(chance, ["(", ")"], 2)]

    words = ["foo", "bar baz", "a.b", "end. ", "so? ", "(yes!) ", 'no." ', "fine.", " ", " "]
    assert differences(tmp_path, 5, words, 200, keys, place) == []


def test_scrolling_a_line_to_the_top_and_the_bottom(tmp_path):
    def keys(chance):
        return [f"{chance.randint(1, 30)}G", *chance.choices(["zt", "zb", "zz"], k=2), "l"]

    assert differences(tmp_path, 6, PLAIN, 200, keys, lambda result: result[:3], 60) == []


def test_searches(tmp_path):
    def keys(chance):
        return counted(chance, SEARCHES) + chance.choices(["*", "#", "2*"], k=chance.randint(0, 1))

    words = [word for word in WIDE if word not in ("Ab", "かな", "カナ", "한글", "漢字", "漢")]
    assert differences(tmp_path, 1, [*words, " 字 "], 17, keys, place, 120) == []


def test_motions_by_rows_and_scrolling(tmp_path):
    def keys(chance):
        far = chance.choices(["G", "gg", "12G", "7gg", "50%", "9|"], k=chance.randint(0, 1))
        return counted(chance, [*"jjkkHML$w", "\x05", "\x19"], 4) if not far else [*far, "j"]

    def away_from_the_end(chance):
        """vim scrolls on past the last line."""
        return ["9\x19", "4\x19", *keys(chance)]

    assert differences(tmp_path, 2, WIDE, 200, away_from_the_end, place) == []


@pytest.mark.parametrize(
    ("start", "words", "columns", "moves"),
    [
        ("v", WIDE, 13, [*"hlwbeE0^%o", "fa", "T."]),
        ("V", WIDE, 13, [*"wb+-o"]),
        ("\x16", PLAIN, 200, [*"hljjkkoO"]),
    ],
)
def test_selections_copy_the_same_text(tmp_path, start, words, columns, moves):
    def keys(chance):
        return ["".join([start, *counted(chance, moves, 4), "y"])]

    def text(result):
        return [line.rstrip() for line in result[3].strip().split("\n")]

    assert differences(tmp_path, 3, words, columns, keys, text) == []


def test_words_as_text_objects(tmp_path):
    def keys(chance):
        return ["e", f"v{chance.choice(['iw', 'aw', 'iW', 'aW'])}y"]

    assert differences(tmp_path, 4, WIDE, 13, keys, lambda result: result[3].strip("\n")) == []
