import pytest

from termdeck.core.conversation import Entry, EntryKind, ToolCall, ToolStatus
from termdeck.core.errors import TermdeckError
from termdeck.handoff.brief import WorkSoFar, brief_of
from termdeck.handoff.copies import write_copy
from termdeck.handoff.gathering import check_in

KEY = "sk-ant-api03-" + "Zq7" * 30


@pytest.mark.parametrize("size", [2000, 12_000])
@pytest.mark.parametrize("count", [1, 3, 500])
def test_however_much_was_done_each_part_is_there_within_the_size(size, count):
    work = WorkSoFar(
        "codex",
        prompts=[f"ask{n} {'words ' * 3000} {KEY} end{n}" for n in range(count)],
        replies=[f"reply{n} {KEY} " + "x" * 9000 for n in range(3)],
        changed=[f"src/{n}.py" for n in range(900)],
        uncommitted=[f"doc/{n}.md" for n in range(900)],
        check=ToolCall(
            "Bash", "pytest", result="." * 50_000 + "1 failed", status=ToolStatus.FAILED
        ),
        transcript_file="/shop/transcript.md",
    )
    brief = brief_of(work, size)
    assert 0.8 * size < len(brief) <= size and "Zq7Zq7" not in brief
    last = count - 1
    for part in ("ask0", f"ask{last}", f"end{last}", "reply2", "src/0.py", "pytest", "1 failed"):
        assert part in brief
    assert brief.endswith("/shop/transcript.md")


def test_short_prompts_stay_whole_beside_a_long_one():
    short = [f"Rule {n}: " + "keep it " * 10 + "so." for n in range(80)]
    brief = brief_of(WorkSoFar("codex", prompts=["x" * 50_000, *short, "\x1b[2J"]), 12_000)
    assert all(one in brief for one in short) and "\x1b" not in brief


@pytest.mark.parametrize(
    ("command", "is_check"),
    [
        ("cd api && CI=1 uv run pytest -q", True),
        (".venv/bin/python -m pytest", True),
        ("npm run test:unit", True),
        ("cargo clippy", True),
        ("./own-check --all", True),
        ("grep pytest setup.cfg", False),
        ("git commit -m 'make it so'", False),
        ("npm install", False),
    ],
)
def test_what_counts_as_a_check(command, is_check):
    entry = Entry("1", EntryKind.TOOL, tool=ToolCall("exec_command", command))
    assert bool(check_in(entry, ["./own-check"])) == is_check


def test_no_link_in_the_workspace_is_followed(tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "kept").write_text("mine")
    (tmp_path / "linked").symlink_to(outside)
    with pytest.raises(TermdeckError, match="cannot write"):
        write_copy(tmp_path / "linked", "kept", ["words"])
    (folder := tmp_path / "copy").mkdir()
    (folder / "kept").symlink_to(outside / "kept")
    write_copy(folder, "kept", ["words"])
    assert [one.read_text() for one in outside.iterdir()] == ["mine"]
