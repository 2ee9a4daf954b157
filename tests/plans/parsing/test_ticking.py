import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.plans.parsing import ticking
from termdeck.plans.parsing.plan import parse_plan
from termdeck.plans.parsing.ticking import tick
from tests.plans.parsing.samples import ENCODINGS, LINE_ENDS, SAMPLES


@pytest.mark.fuzz
@given(
    st.sampled_from(["01", "02", "03", "06", "07", "08"]),
    st.sampled_from(ENCODINGS),
    st.sampled_from(LINE_ENDS),
    st.sampled_from(["", "\n\nA worker's note.\n"]),
    st.data(),
)
def test_only_the_steps_own_boxes_change(number, encoding, end, note, data):
    text = SAMPLES[number].read_text()
    step = data.draw(st.sampled_from(parse_plan(text.replace("\n", end)).steps))
    lines = text.split("\n")
    for line in step.boxes:
        lines[line - 1] = lines[line - 1].replace("[ ]", "[x]", 1)

    def saved(text):
        return text.replace("\n\n", f"{note}\n\n", 1).replace("\n", end).encode(encoding)

    assert tick(saved(text), step) == saved("\n".join(lines))


@pytest.mark.parametrize(
    ("written", "index", "edited", "expected"),
    [
        ("- [ ] a\n- [ ] b", 0, "- [ ] new\n- [ ] b\n- [ ] a", "- [ ] new\n- [ ] b\n- [x] a"),
        ("- [ ] a\n- [ ] a", 1, "Hi\n\n- [x] a\n- [ ] a", "Hi\n\n- [x] a\n- [x] a"),
        ("- [ ] a\n- [ ] b", 0, "- [ ] b", "- [ ] b"),
        ("# A\n- [ ] t\n# B\n- [ ] t", 0, "# A\n# B\n- [ ] t", "# A\n# B\n- [ ] t"),
        ("# A\n- [ ] t\n# B\n- [ ] t", 0, "# B\n- [ ] t", "# B\n- [ ] t"),
        ("\x1b[1m- [ ] a", 0, "\x1b[1m- [ ] a", "\x1b[1m- [x] a"),
        ("- [ ] a", 0, "- [ ] a (see the log)", "- [x] a (see the log)"),
        ("- [ ] a", 0, "```\n- [ ] a\n```\n- [ ] a", "```\n- [ ] a\n```\n- [x] a"),
        ("- [ ] a", 0, "- [ ] a\n## Task 1: new\n- [ ] b", "- [x] a\n## Task 1: new\n- [ ] b"),
        ("## Task 1: a\n- [ ] b", 0, "## Task 1: A!\n- [ ] c", "## Task 1: A!\n- [x] c"),
        ("- [ ] a", 0, "- [X] a", "- [X] a"),
        ("- [] a\n  - [-] b", 0, "- [] a\n  - [-] b", "- [x] a\n  - [x] b"),
        ("\r\x1b[m\n[1]\n- [ ] a", 0, "\r\x1b[m\n[1]\n- [ ] a", "\r\x1b[m\n[1]\n- [x] a"),
        ("- [] a\n- []\n  - b", 1, "- [x] a\n- []\n  - b", "- [x] a\n- [x]\n  - b"),
        ("- [ ] a", 0, "\0\1\2", "\0\1\2"),
    ],
)
def test_the_step_is_found_again_after_an_edit(written, index, edited, expected):
    assert tick(edited.encode(), parse_plan(written).steps[index]) == expected.encode()


def test_a_plan_that_was_saved_again_in_a_code_page_is_left_alone():
    (step,) = parse_plan(text := "- [ ] café\r\n").steps
    assert tick(text.encode("cp1252"), step) == text.encode("cp1252")


def test_a_change_of_encoding_is_more_than_a_tick():
    assert ticking.only_ticks_differ("- [ ] a".encode("utf-16"), "- [x] a".encode("utf-16"))
    assert not ticking.only_ticks_differ("- [ ] a".encode("utf-16"), b"- [x] a")


def test_a_file_that_was_only_ticked_is_not_parsed_again(mocker):
    parse = mocker.spy(ticking, "Outline")
    data = b"- [ ] a\n- [X] b\n- [ ] c\n"
    for step in parse_plan(data.decode()).steps:
        data = tick(data, step)
    assert (data, parse.call_count) == (b"- [x] a\n- [X] b\n- [x] c\n", 0)
