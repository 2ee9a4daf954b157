import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.workspace.files.references import references
from tests.checkpoints.trees import write

NAMES = ("a.py", "src/a.py", "my notes.md", "app/[id]/(auth)/page.tsx", "店/漢.txt", "@x/v1.2-b.c")
FORMS = (
    *("{}:{}", "{}:{}:7", "{}:{}: error", "({}:{})", "`{}:{}`", "'{}:{}',", "[{}#L{}]", "{}({},2)"),
    *("{}:{}-99", "--> {}:{}.", "│{}:{}│", "@{}:{}", "**{}:{}**", "“{}:{}”", "⎿\xa0{}:{}"),
    'File "{}", line {}, in f',
)


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("references").resolve()
    write(folder, dict.fromkeys(NAMES, ""))
    return folder


_MENTION = st.tuples(
    st.sampled_from(NAMES),
    st.integers(1, 10**9 - 1),
    st.sampled_from(FORMS),
    st.sampled_from(["", "./", "{root}/", "file://{root}/"]),
    st.sampled_from([" ", "\n", " at 12:30 ", " gone.py:9 ", " see http://example.invalid:80/ "]),
)


@pytest.mark.fuzz
@given(st.lists(_MENTION, max_size=5))
def test_every_mention_is_found_and_nothing_else(root, mentions):
    text = "".join(
        form.format(lead.format(root=root) + name, line) + gap
        for name, line, form, lead, gap in mentions
    )
    found = list(references(text, [root]))
    assert [one[:2] for one in found] == [(root / name, line) for name, line, *_ in mentions]
    for one, (name, line, *_) in zip(found, mentions, strict=True):
        assert name in text[one.start : one.end] and text[: one.end].endswith(str(line))


@pytest.mark.fuzz
@given(st.lists(st.sampled_from([*NAMES, *":(~/\0\ud800 ", "12", "x" * 300]) | st.text(max_size=4)))
def test_whatever_is_found_is_a_file(root, pieces):
    assert all(one.path.is_file() for one in references("".join(pieces), [root]))
