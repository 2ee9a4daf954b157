import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.workspace.own_lines import Entangled, transplanted

FATES = st.sampled_from(
    ["kept", "user adds", "user drops", "step adds", "step drops", "step edits"]
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(FATES, max_size=8), st.sampled_from(["\n", "\r\n"]))
def test_only_the_steps_changes_reach_the_committed_file(fates, ending):
    def spaced(*absent, edited=False):
        shown = (
            ""
            if fate in absent
            else f"{number}{'!' if edited and fate == 'step edits' else ''}{ending}"
            for number, fate in enumerate(fates)
        )
        return "".join(
            f"{line}after {number}{ending}" for number, line in enumerate(shown)
        ).encode()

    head, before = spaced("user adds", "step adds"), spaced("user drops", "step adds")
    after = spaced("user drops", "step drops", edited=True)
    assert transplanted(before, after, head) == spaced("user adds", "step drops", edited=True)


@pytest.mark.parametrize(
    ("head", "before", "after", "committed"),
    [
        (b"a\nb\n", b"mine\nb\n", b"mine\nB\n", b"a\nB\n"),
        (b"a\n", b"a\nmine\n", b"a\nmine\nnew\n", b"a\nnew\n"),
        (b"a", b"a\nmine\n", b"a\nmine\nnew\n", b"a\nnew\n"),
        (b"a\n", b"a\nmine\n", b"a\nMINE\n", None),
        (b"a\n", b"a\nif mine:\n  too\n", b"a\nif mine:\n  new\n  too\n", None),
        (b"\0a\n", b"\0a\nmine\n", b"\0a\nmine\nnew\n", None),
    ],
)
def test_neighbouring_lines_are_told_apart_and_the_users_own_are_not(
    head, before, after, committed
):
    if committed is None:
        with pytest.raises(Entangled):
            transplanted(before, after, head)
    else:
        assert transplanted(before, after, head) == committed
