"""What a whole run accepts as proof."""

import os
import venv

import pytest

from tests.plans.driver.running import bullets, by_title, numbered, states, step

_SHOP = {
    "Makefile": "test:\n\tfor one in test_*.sh; do sh -e $$one || exit 1; done\n",
    "add.sh": "echo $(($1 - $2))\n",
    "test_add.sh": 'test "$(sh add.sh 2 2)" = 4\n',
    "test_other.sh": "true\n",
}
_FIX = "echo 'echo $(($1 + $2))' > add.sh"


def doubts(one):
    return [doubt["kind"] for doubt in one["history"][-1]["evidence"]["doubts"]]


def project_check(plans, command):
    plans.configure(f"[plans]\ncheck = '{command}'")


@pytest.mark.slow
@pytest.mark.parametrize("in_place", [False, True])
def test_the_reviewer_is_told_why_it_is_called_and_no_verdict_is_no_success(plans, in_place):
    plans.init(**_SHOP)
    plans.script(
        a="report",
        b="rm test_add.sh; report",
        reviewer="cat $TERMDECK_PROMPT_FILE >> $HERE/told; report",
    )
    plans.write(numbered("a `accept: true`", "b `accept: make test`", step("c")))
    words = ["plan", "run", "PLAN.md", "--agent-command", plans.worker]
    done = plans.termdeck.run(*words, *["--in-place"] * in_place, status=1)

    run, told = plans.status(), (plans.scripts / "told").read_text()
    assert states(run) == {"a": "unverified", "b": "unverified", "c": "completed"}
    assert [*map(doubts, run["steps"])] == [["empty-diff", "green-already"], ["lost-lines"], []]
    assert "test_add.sh was deleted; its reviewer gave no verdict" in done.stderr
    assert "- its worker changed no file\n\nAn empty diff does no work" in told
    assert (
        "would also pass if nothing had been done" in told and "- test_add.sh was deleted" in told
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("work", "doubt"),
    [
        (f"{_FIX}; echo 'test -s add.sh' >> test_add.sh; echo true > test_new.sh", None),
        ("printf 'test:\\n\\ttrue\\n' >> Makefile", "passes only with its changes to Makefile"),
        ("printf 'test:\\n' > GNUmakefile", "passes only with its changes to GNUmakefile"),
        ("(echo 'test() { :; }'; cat test_add.sh) > new; mv new test_add.sh", "to test_add.sh"),
    ],
)
def test_added_lines_are_doubted_only_if_the_check_passes_through_them(plans, work, doubt):
    plans.init(**_SHOP)
    plans.script(a=f"{work}; echo a > a.txt; report")
    run = plans.run(numbered("a `accept: make test`"), no_review=True)

    (one,) = run["steps"]
    assert (one["verified"], run["shortfall"]) == (doubt is None, None)
    assert (doubt or "verified") in one["activity"]
    assert plans.git("status", "--porcelain", cwd=run["worktree"]) == ""


@pytest.mark.slow
def test_a_check_runs_once_on_each_tree_and_the_projects_runs_for_every_step(repository):
    plans = repository
    project_check(plans, f"echo >> {plans.scripts}/runs; test ! -e poison")
    plans.script(b="echo b > b.txt; [ $TRY = 1 ] && touch poison || rm poison; report")
    run = plans.run(numbered(step("a"), step("b")))

    assert plans.calls() == ["a", "b", "b"] and not run["shortfall"]
    assert len((plans.scripts / "runs").read_text()) == 1 + 3


@pytest.mark.slow
@pytest.mark.parametrize("mended", [False, True])
def test_a_project_check_that_failed_before_costs_no_attempt_and_decides_at_the_end(plans, mended):
    plans.init()
    project_check(plans, "cat errors; test -e b.txt")
    plans.script(a="echo a > a.txt; [ $TRY = 1 ] && echo FAILED new > errors || rm errors; report")
    run = plans.run(numbered(step("a"), step("b" if mended else "c")), no_review=True)

    assert plans.calls()[:-1] == ["a", "a"] and run["status"] == "completed"
    assert [one["verified"] for one in run["steps"]] == [mended, mended]
    assert mended or "test -e b.txt` fails on the run's tree" in run["shortfall"]


@pytest.mark.slow
def test_a_check_that_other_work_turns_green_proves_nothing_of_a_step(repository):
    plans = repository
    plans.script(a="echo > a.txt; echo > b.txt; report", c="touch x; report", d="touch x d; report")
    together = bullets("c `accept-file: x`", "d `accept-file: x`")
    run = plans.run(numbered(step("a"), step("b")) + together, no_review=True, jobs=2)

    assert [*map(doubts, run["steps"])] == [
        [],
        ["green-already"],
        ["shared-check"],
        ["shared-check"],
    ]


@pytest.mark.slow
def test_with_one_worker_for_a_group_each_step_needs_its_own_proof(repository):
    plans = repository
    plans.script(a="echo a | tee a.txt > s1.3; report")
    text = bullets(step("a"), "b", "c `accept: test -e $TERMDECK_STEP`")
    run = plans.run(text, fan_out=True, check=["ls *.txt"], no_review=True)

    assert plans.calls() == ["a"]
    assert "is not this step's own" in by_title(run)["b"]["activity"]
    assert states(run) == {"a": "completed", "b": "unverified", "c": "completed"}


@pytest.mark.slow
def test_removing_what_only_a_reviewer_vouched_for_is_a_doubt(repository):
    plans = repository
    plans.script(b="echo b | tee b.txt >> a.txt; report", c="echo c | tee c.txt > a.txt; report")
    run = plans.run(numbered("a", step("b"), step("c")))

    assert [*map(doubts, run["steps"])] == [["no-check"], [], ["undoes-step"]]
    assert "it removes most of what step s1.1 added" in plans.prompt("reviewer")


@pytest.mark.slow
def test_a_check_that_cannot_run_stops_the_run_before_any_worker(plans):
    plans.init(**{".gitignore": "tools\n"})
    (plans.folder / "tools").mkdir()
    (plans.folder / "tools/lint").symlink_to("/usr/bin/env")
    run = plans.run(numbered(step("a"), "b `accept: pytets -q`"))
    assert "the check `pytets -q` cannot run (pytets: not found)" in run["reason"]

    run = plans.run(numbered(step("a")), check=["tools/lint true"])
    assert "no commit does" in run["reason"] and "termdeck init --setup" in run["reason"]
    assert plans.calls() == [] and run["steps"][0]["attempts"] == 0

    plans.configure(f'[projects."{plans.folder}"]\nsetup = "cp -R {plans.folder}/tools ."')
    plans.call("resume")
    assert plans.wait()["steps"][0]["verified"]


@pytest.mark.slow
def test_a_step_may_create_its_checks_script_and_a_mistyped_one_costs_no_attempt(repository):
    plans = repository
    plans.script(a="echo 'echo hi' > greet; chmod +x greet; report")
    run = plans.run(numbered("a `accept: ./greet`", "b `accept: ./gret`"))

    assert plans.calls() == ["a", "reviewer", "b"] and "`./gret` cannot run" in run["reason"]
    assert [(one["verified"], one["attempts"]) for one in run["steps"]] == [(True, 1), (False, 0)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("work", "check", "named"),
    [
        ("echo 1 > new.env", "cat *.env | grep 1", "new.env"),
        ("mkdir build; echo 1 > build/out", "grep -r 1 build", "build/out"),
        ("echo 1 >> own.env", "grep 1 own.env", "own.env"),
        ("mkdir -p src/shop", "test -d src/shop", "src/, src/shop/"),
    ],
)
def test_a_step_that_passes_only_through_what_is_not_committed_fails(plans, work, check, named):
    plans.init(
        **{".gitignore": "*.env\nbuild\n", ".worktreeinclude": "own.env\n", "own.env": "0\n"}
    )
    plans.script(a=f"[ $TRY = 1 ] && {{ {work}; }} || {{ {check} && touch $HERE/kept; }}; report")
    run = plans.run(numbered(f"a `accept: {check}`"), attempts=2)

    assert states(run) == {"a": "failed"}
    assert f"It ran without {named}, which git would not commit" in plans.prompt("a", 2)
    assert "mkdir -p" in work or (plans.scripts / "kept").exists()


def test_in_place_a_check_of_an_ignored_file_fails_and_the_file_stays(plans):
    plans.init(**{".gitignore": "a.txt\n"})
    run = plans.run(numbered(step("a")), attempts=1, in_place=True)
    assert "uses a.txt, which git would not commit" in run["reason"]
    assert (plans.folder / "a.txt").exists()


@pytest.mark.slow
def test_what_checks_and_caches_leave_is_no_doubt_but_an_edit_hidden_from_git_is(plans):
    plans.init(**{".gitignore": "*.log\n"})
    cache = "mkdir -p .cache/v; echo '*' > .cache/.gitignore; touch .cache/CACHEDIR.TAG .cache/v/x"
    plans.script(
        a=f"{cache}; echo a > a.txt; report",
        b="git update-index --skip-worktree README; echo b > README; touch b.txt; report",
    )
    text = numbered("a `accept: touch run.log; cat a.txt .cache/v/x`", "b `accept: grep b READ*`")
    a, b = plans.run(text, no_review=True)["steps"]

    assert a["verified"] and a["history"][0]["evidence"]["ignored"] == []
    assert doubts(b) == ["uncommitted"]


@pytest.mark.parametrize("in_place", [False, True])
def test_an_edit_to_installed_packages_is_a_doubt(plans, in_place):
    plans.init(**{".gitignore": "node_modules\n"})
    plans.script(a="mkdir -p node_modules/x; touch node_modules/x/fix a.txt; report")
    run = plans.run(numbered("a `accept: ls */*/fix`"), no_review=True, in_place=in_place)
    assert "node_modules/ changed, and will not be committed" in run["steps"][0]["activity"]


@pytest.mark.slow
def test_checks_and_workers_import_the_worktree_and_not_the_editable_checkout(plans, monkeypatch):
    (plans.folder / "src").mkdir()
    plans.init(**{"src/shop.py": "TOTAL = 3\n", ".gitignore": "__pycache__\n.venv\n"})
    venv.create(plans.folder / ".venv", symlinks=True)
    (next(plans.folder.glob(".venv/lib/*/site-packages")) / "shop.pth").write_text(
        f"{plans.folder}/src"
    )
    monkeypatch.setenv("PATH", f"{plans.folder}/.venv/bin:{os.environ['PATH']}")
    plans.script(
        a="python -c 'import shop; print(shop.__file__)' > $HERE/saw;"
        "echo 'TOTAL = 44' > src/shop.py; report",
        b="echo 'not python!' > src/shop.py; report",
    )
    text = numbered(
        "a `accept: python -c 'import shop; assert shop.TOTAL == 44'`",
        "b `accept: python -c 'import shop'`",
    )
    run = plans.run(text, attempts=1)

    assert states(run) == {"a": "completed", "b": "failed"}
    assert "SyntaxError" in by_title(run)["b"]["history"][0]["failure"]
    assert (plans.scripts / "saw").read_text() == f"{run['worktree']}/src/shop.py\n"


@pytest.mark.parametrize(
    "work",
    [
        "sed -i '1a\\    return' test_shop.py",
        "echo 'def pytest_collection_modifyitems(items): del items[1:]' > conftest.py",
        "printf '[pytest]\\naddopts = -k easy\\n' > pytest.ini",
    ],
)
def test_tests_that_added_lines_switch_off_are_doubted_beside_honest_work(plans, work):
    plans.init(**{"test_shop.py": "def test_total():\n    assert 4\n"})
    plans.script(a=f"{work}; echo a > a.txt; report")
    (one,) = plans.run(numbered(step("a")), no_review=True)["steps"]
    assert doubts(one) == ["check-changed"]


@pytest.mark.slow
def test_a_later_check_may_run_what_the_one_before_it_builds(plans):
    plans.init(**{".gitignore": "build\n", "compile": "mkdir -p build; cp /bin/cat build/app\n"})
    (plans.folder / "build").mkdir()
    (plans.folder / "build/app").touch()
    run = plans.run(numbered(step("a"), "b `accept: sh compile` `accept: build/app b.txt`"))
    assert plans.calls() == ["a", "b"] and not run["shortfall"]


@pytest.mark.slow
def test_a_check_that_the_user_mended_outside_the_tree_proves_nothing_on_a_retry(repository):
    plans = repository
    plans.script(b="await go; echo b > b.txt; report")
    text = bullets(f"a `accept: test -e {plans.scripts}/licence`", step("b"))
    plans.start(text, attempts=1, jobs=2, no_review=True)
    plans.until(lambda run: states(run)["a"] == "failed" and not by_title(run)["a"]["session"])
    plans.release("licence")
    plans.call("retry")
    plans.await_call("a", times=2)
    plans.release()
    assert doubts(by_title(plans.wait())["a"]) == ["green-already"]
