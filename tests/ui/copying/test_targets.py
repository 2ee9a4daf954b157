import pytest

from termdeck.ui.copying.targets import targets_in
from termdeck.ui.views.labels import labels_for
from tests.ui.copying.copy_mode import terminal_with

UUID = "0b9e4c2a-17d3-4f6b-9a58-3c1e7d20f4b6"


@pytest.mark.parametrize("columns", [11, 200])
@pytest.mark.parametrize(
    ("line", "found"),
    [
        ("see https://a.example/x?y=1&z=(2).", ["https://a.example/x?y=1&z=(2)"]),
        (
            "[docs](https://a.example/漢字), <ftp://b.example>",
            ["https://a.example/漢字", "ftp://b.example"],
        ),
        (
            "│ on localhost:3000│ git@a.example:me/x.git",
            ["localhost:3000", "git@a.example:me/x.git"],
        ),
        (
            "\x1b]8;id=1;https://a.example/b\x1b\\漢字 src/a.py\x1b]8;;\x1b\\",
            ["https://a.example/b"],
        ),
        ('  File "src/a.py", line 3, in f', ["src/a.py:3"]),
        ("src/a.py:3:7: wrong; src/a.py(4,1)", ["src/a.py:3", "src/a.py:4"]),
        ("--- a/src/a.py and 'my notes.txt', Makefile.", ["src/a.py", "my notes.txt", "Makefile"]),
        ("new/[id]/b.ts ~/no/such /no/such", ["new/[id]/b.ts", "~/no/such", "/no/such"]),
        (f"1a2b3c4..5d6e7f8 {UUID} sha256:{'a1' * 32}", ["1a2b3c4", "5d6e7f8", UUID, "a1" * 32]),
        ("and/or 1/2 12/03/2026 defaced e.g. abc123 ... / x1234567", []),
    ],
)
def test_what_gets_a_label(tmp_path, columns, line, found):
    (tmp_path / "src").mkdir()
    for name in ("src/a.py", "my notes.txt", "Makefile"):
        (tmp_path / name).touch()
    rows = terminal_with([line], columns, 20).rows()
    assert [target.text for target in targets_in(rows, [tmp_path])] == found


@pytest.mark.parametrize("count", [1, 25, 26, 625, 700])
def test_no_label_begins_another(count):
    labels = labels_for(count)
    assert len(set(labels)) == count
    assert not {label[:end] for label in labels for end in range(len(label))} & set(labels)
