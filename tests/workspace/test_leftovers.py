import pytest

from termdeck.workspace.worktrees.leftovers import leftovers_in
from tests.workspace.checkouts import repository

TAG = "Signature: 8a477f597d28d172789f06886806bc55"


@pytest.mark.parametrize(
    ("folder", "files", "regenerable"),
    [
        ("build", {"release.sh": ""}, False),
        ("target", {"notes": ""}, False),
        ("target", {"CACHEDIR.TAG": TAG}, True),
        ("data", {"CACHEDIR.TAG": "mine"}, False),
        ("env", {"pyvenv.cfg": "", "bin": ""}, True),
        ("env", {"pyvenv.cfg": "", "train.py": ""}, False),
        ("__pycache__", {"a.pyc": ""}, True),
        ("__pycache__", {"a.py": ""}, False),
        ("node_modules", {"a.js": ""}, False),
    ],
)
def test_only_what_a_tool_can_make_again_counts_as_built(tmp_path, folder, files, regenerable):
    shop = repository(tmp_path / "shop", {".gitignore": folder})
    (shop / folder).mkdir()
    for name, text in files.items():
        (shop / folder / name).write_text(text)
    left = leftovers_in(shop, tmp_path)
    assert (left.built, left.own) == (([folder], []) if regenerable else ([], [folder]))
