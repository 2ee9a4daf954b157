import itertools
import random

import pytest

from termdeck.core.text import visible
from termdeck.ui.text import highlight as highlighting
from termdeck.ui.text import markdown
from termdeck.ui.text.markdown import CodeBlock, code_blocks, markdown_lines
from termdeck.ui.text.spans import plain, width
from tests.harness.fuzzing import seeds

TABLE = "| name | meaning | n |\n|---|---|--:|\n| 漢字 | several words here | 7 |\n| b | c | 42 |"
MARKS = [
    *'\n\n\n *_`[]()<>!|#\\&"\t\x1b\r\ud800',
    *("\n\n", "\n- ", "\n1. ", "\n> ", "\n    ", "- ", "> ", "**", "~~", "](", "![", "\n---\n"),
    *("\n```\n", "\n```", "\n|a|b|\n|-|-|\n|", "|\n|", "\n- [x] ", "\n[a]: ", "[a]", "<!--"),
    *("<div>", "http://a.example/", ' "', '")', "&#xD800;", "\n===\n"),
]


def shown(text, columns=40):
    return [plain(line).rstrip() for line in markdown_lines(text, columns)]


def roles(text):
    return {piece.strip(): role for line in markdown_lines(text, 80) for role, piece in line}


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("## Title\ntext\nmore\n\n---", ["Title", "", "text", "more", "", "─" * 40]),
        ("- a\n  - b\n    1. c\n- [x] d\n- [ ] e", ["• a", "  ◦ b", "    1. c", "[✓] d", "[ ] e"]),
        ("9. a\n10. " + "word " * 9, [" 9. a", "10." + " word" * 7, "    word word"]),
        ("> a\n>\n> > b", ["▎ a", "▎", "▎ ▎ b"]),
        ("[docs](http://a.example) http://b.example", ["docs (http://a.example) http://b.example"]),
        ("List<T> &amp; a&copy=1 `&amp;`", ["List<T> & a&copy=1 &amp;"]),
        ("```\na\tb\n\n  c\n```", ["│ a   b", "│", "│   c"]),
        ("[error]: full\n\n[a](b 'c')", ["[error]: full", "", "a (b) “c”"]),
        ("```py src/a.py\nx\n```", ["┌ py src/a.py", "│ x"]),
        ("```py\ncut off", ["│ cut off"]),
        ("\x1b[2J `\x07` &#27;&#10;[a](b%1B)", ["␛[2J ␇", "a (b␛)"]),
    ],
)
def test_blocks(text, lines):
    assert shown(text) == lines


def test_roles():
    found = roles("# h\n**a *b*** ~~c~~ `d` [e](f)\n```python\ndef g(): 'i'  # j\n```")
    assert [
        found[text].split()[1:] for text in ("h", "b", "c", "d", "e", "def", "g", "'i'", "# j")
    ] == [
        ["heading"],
        ["strong", "emphasis"],
        ["strike"],
        ["code"],
        ["link"],
        ["keyword"],
        ["function"],
        ["string"],
        ["comment"],
    ]


def test_a_table_fits_by_wrapping_and_then_by_listing():
    assert shown(TABLE) == [
        "name │ meaning            │  n",
        "─────┼────────────────────┼───",
        "漢字 │ several words here │  7",
        "b    │ c                  │ 42",
    ]
    assert shown(TABLE, 26)[2:4] == ["漢字 │ several words  │  7", "     │ here           │"]
    assert shown(TABLE, 18)[:2] == ["│ name: 漢字", "│ meaning: several"]


def test_code_blocks_are_exact():
    text = "- item\n  ```sh\n  ls\n  ```\n\n````py title\n\tx = '```'\n````"
    assert code_blocks(text) == [CodeBlock("sh", "ls"), CodeBlock("py", "\tx = '```'")]


def test_a_long_message_is_parsed_only_as_far_as_it_is_read(mocker):
    part = "Some **text**.\n\n```\ncode\n\nmore\n```\n\n"
    assert shown(part * 500) == ([*shown(part), ""] * 500)[:-1]
    parse = mocker.spy(markdown, "_blocks")
    assert len(list(itertools.islice(markdown_lines(part * 100_000, 40), 50))) == 50
    assert parse.call_count == 1


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", seeds(3))
def test_no_mark_hides_a_word_or_breaks_a_line(seed):
    chance = random.Random(seed)
    for _ in range(100):
        marks = [chance.choice(MARKS) * chance.choice([1] * 40 + [2, 9, 400]) for _ in range(12)]
        words = [chr(0x430 + index) * (chance.random() < 0.6) for index in range(len(marks))]
        text = "".join(mark + word for mark, word in zip(marks, words, strict=True))
        columns = chance.randint(70, 200)
        lines = list(markdown_lines(text, columns))
        drawn = "".join(map(plain, lines))
        assert [word for word in words if word not in drawn] == [], repr(text)
        assert drawn == visible(drawn) and all(width(line) <= columns for line in lines)
        copied = "".join(block.code for block in code_blocks(text))
        assert {letter for letter in copied if letter.isalpha()} <= set(text)


def test_colouring_stops_at_its_limits_and_keeps_the_text():
    lines = ["x = " + "1" * highlighting.LONGEST_LINE, *["return 1"] * 5000]
    coloured = highlighting.highlight(lines, "src/a.py")
    assert [plain(line) for line in coloured] == lines
    assert [len(coloured[index]) for index in (0, 1, -1)] == [1, 3, 1]
