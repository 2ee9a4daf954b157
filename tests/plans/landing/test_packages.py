"""A worktree has the project's packages, with or without a setup command."""

import os
import venv

import pytest

from tests.plans.driver.running import bullets, numbered, step
from tests.plans.landing.users import program

pytestmark = pytest.mark.slow


def test_node_modules_are_copied_and_never_written_through(plans):
    plans.init(**{"package.json": "{}", ".gitignore": "node_modules/\n"})
    program(plans.folder / "node_modules/tool/cli", "test -s a.txt")
    (plans.folder / "node_modules/.bin").mkdir()
    (plans.folder / "node_modules/.bin/tool").symlink_to("../tool/cli")
    plans.script(a="echo a > a.txt; touch node_modules/tool/new; : > .gitignore; report")

    run = plans.run(numbered("a `accept: node_modules/.bin/tool`"))
    plans.call("merge")

    assert not run["shortfall"] and not (plans.folder / "node_modules/tool/new").exists()
    assert "node_modules" not in plans.git("ls-tree", "-r", "main")


def test_a_virtual_environment_that_a_check_names_tests_the_worktree(plans):
    (plans.folder / "src").mkdir()
    plans.init(**{"src/shop.py": "TOTAL = 3\n", ".gitignore": "__pycache__\n.venv/\n"})
    venv.create(own := plans.folder / ".venv", symlinks=True)
    packages = next(own.glob("lib/*/site-packages"))
    (packages / "shop.pth").write_text(f"{plans.folder}/src")
    (packages / "judge.py").write_text("import shop\nassert shop.TOTAL == 44\n")
    (own / "bin/judge").write_text(f"#!{own}/bin/python\nimport judge\n")
    (own / "bin/judge").chmod(0o755)
    prefix = ".venv/bin/python -c 'import sys; print(sys.prefix)' > $HERE/prefix"
    plans.script(a=f"{prefix}; echo 'TOTAL = 44' > src/shop.py; report")

    run = plans.run(numbered("a `accept: .venv/bin/judge`"))

    assert plans.calls() == ["a"] and run["steps"][0]["verified"]
    assert (plans.scripts / "prefix").read_text() == f"{run['worktree']}/.venv\n"
    assert "merged" in plans.call("merge")


def test_a_copy_of_a_private_file_is_not_committed_when_a_worker_rewrites_gitignore(plans):
    plans.init(**{".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    (plans.folder / ".env").write_text("SECRET")
    plans.script(a="echo dist > .gitignore; echo a > a.txt; report")
    run = plans.run(numbered(step("a"), step("b")))
    assert not run["shortfall"] and ".env" not in plans.files(run)


def test_a_dependency_that_a_step_adds_reaches_the_other_worktrees(plans):
    plans.init(**{"requirements.txt": "", ".gitignore": "node_modules\n"})
    install = "mkdir -p node_modules; cp requirements.txt node_modules"
    plans.termdeck.run("init", "--setup", install)
    plans.script(b=f"echo tax > requirements.txt; {install}; echo b > b.txt; report")
    later = step("d", "`accept: grep -q tax node_modules/requirements.txt`")
    text = numbered(step("a")) + bullets(step("b"), step("c")) + numbered(later, heading="Last")

    run = plans.run(text, attempts=1)

    assert not run["shortfall"] and plans.calls().count("d") == 1


def test_a_shared_install_that_a_later_worktree_takes_over_is_still_redirected(plans, monkeypatch):
    plans.init(**{"shop.py": "TOTAL = 3\n", ".gitignore": "__pycache__\n"})
    venv.create(shared := plans.scripts / "venv", symlinks=True)
    monkeypatch.setenv("PATH", f"{shared}/bin:{os.environ['PATH']}")
    record = next(shared.glob("lib/*/site-packages")) / "shop.pth"
    plans.termdeck.run("init", "--setup", f"pwd > {record}")
    plans.script(
        b="await installed; echo 'TOTAL = 44' > shop.py; report",
        c=f"pwd > {record}; touch $HERE/installed; echo c > c.txt; report",
    )
    judge = "cd / && python -c 'import shop; assert shop.TOTAL == 44'"
    run = plans.run(bullets(f"b `accept: {judge}`", step("c")), attempts=1, jobs=2)
    assert not run["shortfall"]
