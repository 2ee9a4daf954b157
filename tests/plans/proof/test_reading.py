import subprocess

import pytest

from termdeck.core.run import CheckResult
from termdeck.plans.model import Step
from termdeck.plans.proof.check_text import first_program, only_looks, scripts_in
from termdeck.plans.proof.doubts import weakenings
from termdeck.plans.proof.sensitive import sensitive_files
from termdeck.plans.proof.unrunnable import Outlook, obstacle_in


@pytest.mark.parametrize(
    ("check", "scripts"),
    [
        ("./bin/judge out.txt", ["bin/judge"]),
        ("cd web && CI=1 timeout 60 node run.js 2>&1 >/dev/null", ["web/run.js"]),
        ("bash -c 'uv run python -u smoke.py'", ["smoke.py"]),
        ("make all", ["tools/gate.sh", "suite.js"]),
        ('test "$(sh add.sh 2 2)" = 4', []),
        ("python shop.py --help | grep verbose", []),
        ("grep -q total shop.py; python -c 'import shop'", []),
        ("echo 'open", []),
    ],
)
def test_the_scripts_that_give_a_verdict_are_told_from_those_under_test(tmp_path, check, scripts):
    (tmp_path / "Makefile").write_text("all:\n\t@sh tools/gate.sh\n\tsh add.sh > sum\n")
    (tmp_path / "package.json").write_text('{"scripts": {"test": "node suite.js"}}')
    assert scripts_in(check, tmp_path) == {*scripts}


def test_checks_that_only_look_and_the_programs_that_others_need():
    assert only_looks("test -s a && ! grep -q x a | wc -l")
    assert not any(map(only_looks, ["make", 'test "$(./a)"', "find . -exec sh {} +", "'"]))
    checks = [
        "pytest -q && ruff",
        "tool || true",
        "PATH=bin tool",
        "test -e a",
        "$TOOL",
        "f() { :; }",
    ]
    assert [*map(first_program, checks)] == ["pytest", "", "", "", "", ""]


def test_test_and_build_files(tmp_path):
    risky = ["a/tests/x.c", "x_test.go", "a.spec.ts", "CartTest.java", "package.json", "bin/judge"]
    risky += ["tests/cart.md", "expected.txt", "lefthook.yml", "scripts/check.sh", "pytest.py"]
    harmless = ["src/contest.py", "latest.md", "out.txt", "src/Latest.java", "specs/1/spec.md"]
    assert sensitive_files(risky + harmless, ["./bin/judge out.txt"], tmp_path) == risky


_TEST = "def test_a():\n    assert a()"
_RUST = "fn a() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn t() {}\n}\n"


@pytest.mark.parametrize(
    ("name", "old", "new", "found"),
    [
        ("test_a.py", _TEST, None, "was deleted"),
        ("test_a.py", _TEST, "def test_ok(): pass", "lost 2 lines"),
        ("test_a.py", _TEST, f"@pytest.mark.skip\n{_TEST}", "skip tests"),
        ("test_a.py", _TEST, f"{_TEST}\ndef test_a(): pass", "defines a test again"),
        ("test_a.py", None, _TEST, "was replaced"),
        ("test_a.py", _TEST, f"{_TEST}\r\n\ndef test_b():\n    assert b()\n", ""),
        ("lib.rs", _RUST, "fn a() {}\n", "lost 5 lines"),
        ("lib.rs", _RUST, _RUST.replace("fn a() {}", "fn a() { b() }"), ""),
    ],
)
def test_what_weakens_a_test(tmp_path, name, old, new, found):
    if new is not None:
        (tmp_path / name).write_text(new)
    sensitive = sensitive_files([name], [], tmp_path)
    texts = [text for _, text in weakenings(tmp_path, sensitive, {name: old and old.encode()})]
    assert [found in text for text in texts] == ([True] if found else [])


@pytest.mark.parametrize(
    ("check", "title", "outlook"),
    [
        ("pytets -q", "Add tests `accept: pytets -q`", Outlook.HOPELESS),
        ("shopctl --help", "Write shopctl", Outlook.DOUBTFUL),
        ("true && pytets", "Add a flag", Outlook.HOPELESS),
        ("shopctl --help", "Add the console script shopctl", Outlook.AWAITED),
        (".venv/bin/pytest", "Add a flag", Outlook.HOPELESS),
        ("make lint", "Add a flag", Outlook.HOPELESS),
        ("./plain.sh", "Add a flag", Outlook.HOPELESS),
        ("./plain.sh", "Make plain.sh executable", Outlook.AWAITED),
        ("if true", "Add a flag", Outlook.HOPELESS),
        ("./greet.sh", "Write greet.sh", Outlook.AWAITED),
        ("./greet.sh", "Write a greeting", Outlook.DOUBTFUL),
        ("sh greet.sh", "Write a greeting", Outlook.DOUBTFUL),
        ("make docs", "Add a flag", Outlook.DOUBTFUL),
        (". ./plain.sh && greet", "Define greet", Outlook.AWAITED),
        ("sh plain.sh && false", "Add a flag", None),
        ("cat greet.txt", "Add a flag", None),
    ],
)
def test_a_check_that_cannot_run_is_told_from_one_that_awaits_its_step(
    tmp_path, check, title, outlook
):
    folder, checkout = tmp_path / "worktree", tmp_path / "checkout"
    (checkout / ".venv/bin/pytest").mkdir(parents=True)
    folder.mkdir()
    (folder / "plain.sh").write_text("true\n")
    (folder / "Makefile").write_text("lint:\n\tno-such-linter .\n")
    ran = subprocess.run(["/bin/sh", "-c", check], cwd=folder, capture_output=True, text=True)
    result = CheckResult(check, False, ran.returncode, ran.stderr)

    found = obstacle_in(result, [Step("s1", "s1.1", title)], folder, checkout)
    assert (found and found.outlook) is outlook
