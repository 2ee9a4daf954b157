import pytest

from termdeck.prompts.typed_text import TypedText

LEFT, UP = "\x1b[D", "\x1b[A"


def pasted(text):
    return f"\x1b[200~{text}\x1b[201~"


@pytest.mark.parametrize(
    ("keys", "shown", "draft", "exact"),
    [
        ("fix  the 漢字 ", "fix  the 漢字", "fix  the 漢字 ", True),
        ("a line that wraps", "a line that\nwraps", "a line that wraps", True),
        ("one\x1b[13;2utwo\\\rthree", "one\ntwo\nthree", "one\ntwo\nthree", True),
        (f"tsxt{LEFT * 2}\x7fe", "text", "text", True),
        ("sent\rnext", "next", "next", True),
        ("see " + pasted("a\rb\rc"), "see [Pasted text #1 +2 lines]", "see a\nb\nc", True),
        (pasted("1\n2\n3\n4\n5"), "3\n4\n5", "1\n2\n3\n4\n5", True),
        (pasted("a\rb") + "\x01see ", "see [Pasted text #1]", "see a\nb", False),
        ("read @ma\t", "read @main.py", "read @main.py", True),
        (UP, "from the\nhistory", "from the\nhistory", False),
        ("see \x16", "see [Image #1]", "see [Image #1]", False),
        ("see " + pasted("/tmp/shot.png"), "see [Image #1]", "see /tmp/shot.png", False),
        ("\x16" + pasted("a\rb"), "[Image #1][Pasted text #2]", "[Image #1]a\nb", False),
        ("!", "", "!", False),
        ("!ls", "ls", "!ls", False),
        ("gone\x15", "", "", True),
    ],
)
def test_keys_and_screen_together_give_the_draft(keys, shown, draft, exact):
    typed = TypedText()
    typed.feed(keys.encode())
    assert (typed.settle(shown), typed.text) == (exact, draft)
    assert (typed.settle(shown), typed.text) == (exact, draft)


def test_a_stored_draft_is_not_given_up_for_the_label_that_shows_it():
    typed = TypedText("see a\nb\nc", sure=False)
    assert (typed.settle("see [Pasted ~3 lines]"), typed.text) == (False, "see a\nb\nc")
