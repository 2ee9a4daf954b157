import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.conversation import (
    Conversation,
    Details,
    Entry,
    EntryKind,
    ToolCall,
    ToolStatus,
    Usage,
)
from termdeck.core.text import visible
from termdeck.ui.text.blocks import marked
from termdeck.ui.text.spans import plain, width
from termdeck.ui.text.transcript import can_unfold, copy_text, entry_lines, header_lines

PIECES = [
    *("\n", "\n\n", "- ", "1. ", "> ", "# ", "```py\n", "```\n", "|a|b|\n|-|-|\n", "|", "**", "`"),
    *("[a](", ")", "<b>", "--- a\n+++ a\n", "@@ -1 +1 @@\n", "+", "-", "\\", "    ", "word "),
    *("\x1b[2J", "\x9b", "\r", "\t", "\u202e", "&#27;", "漢字", "é", "🚀"),
]


def shown(entry, columns=50, **options):
    return [plain(line).rstrip() for line in entry_lines(entry, columns, **options)]


def tool(*arguments, **fields):
    return Entry("", EntryKind.TOOL, tool=ToolCall(*arguments, **fields))


def test_a_prompt_is_shown_as_typed():
    entry = Entry("", EntryKind.USER, "fix __init__.py\n\nnow", turn=2)
    assert shown(entry) == ["▌ You  turn 2", "▌ fix __init__.py", "▌", "▌ now"]


def test_a_call_is_one_line_until_it_is_opened():
    entry = tool(
        "Bash", "make\nls", '{"command": "make\\nls", "timeout": 5}', "a\nb\n", "", ToolStatus.OK
    )
    assert can_unfold(entry)
    assert shown(entry) == ["▸ Bash  make …  2 lines ✓"]
    assert shown(entry, unfolded=True) == [
        "▾ Bash  make …  2 lines ✓",
        *("  │ make", "  │ ls", "  │", "  │ timeout: 5", "  │", "  │ a", "  │ b"),
    ]
    assert copy_text(entry) == "make\nls\na\nb\n"


def test_a_long_path_keeps_its_name_and_the_outcome():
    entry = tool(
        "Edit", "/deep" * 20 + "/a.py", diff="--- a\n+++ a\n+x\n", status=ToolStatus.DENIED
    )
    assert shown(entry, 40) == ["▸ Edit  …/deep/deep/a.py  +1 -0 ⊘ denied"]
    assert "/a.py" in shown(tool("Read", "/文書" * 20 + "/a.py"), 40)[0]


def test_calls_in_a_row_stand_together():
    assert shown(tool("Read"), previous=EntryKind.TOOL)[0] != ""
    assert shown(tool("Read"), previous=EntryKind.ASSISTANT)[0] == ""


def test_a_huge_message_is_folded_and_can_be_read_to_its_end():
    entry = Entry("", EntryKind.ASSISTANT, "a line of some length\n" * 5000 + "the end")
    assert len(shown(entry)) < 400
    assert shown(entry)[-1] == "▸ 102k more characters"
    assert shown(entry, unfolded=True)[-1] == "  the end"


def test_the_header_has_tokens_and_cost():
    details = Details("Fix \x1b[2Jit", "/code", "opus", usage=Usage(1200, 480, 3_400_000, 0, 1.416))
    conversation = Conversation("id", "claude", details, 0, 0, 3, range(9))
    title, facts, place = map(plain, header_lines(conversation, 80))
    assert (title, facts) == (
        "Fix it",
        "claude · opus · 3 turns · 1.2k in · 3.4M cached · 480 out · $1.42",
    )
    assert place.endswith(" · /code")


def test_a_long_folder_takes_one_line_of_the_header():
    conversation = Conversation(
        "id", "claude", Details("", "/deep" * 20 + "/shop"), 0, 0, 0, range(0)
    )
    assert plain(header_lines(conversation, 16)[-1]) == "…/deep/deep/shop"


def test_marks_cross_spans():
    assert marked([("a", "xfo"), ("b", "oy")], re.compile("foo")) == [
        ("a", "x"),
        ("a match", "fo"),
        ("b match", "o"),
        ("b", "y"),
    ]


@pytest.mark.fuzz
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.integers(0, 40))
def test_every_line_fits_and_is_safe(text, columns):
    entries = [Entry("", kind, text) for kind in EntryKind] + [tool(text, text, text, text, text)]
    for entry in entries:
        for line in [*entry_lines(entry, columns), *entry_lines(entry, columns, unfolded=True)]:
            assert width(line) <= columns
            assert plain(line) == visible(plain(line))
            assert not {"\n", "\t"} & set(plain(line))
