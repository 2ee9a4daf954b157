"""Each guardrail, through the command line."""

import os

import pytest

from tests.ralph.scripted import Turn, call, done

# In pieces, so that no scanner takes this file for a leak.
PRIVATE_KEY = "-----BEGIN OPENSSH " + "PRIVATE KEY-----\nabc\n"
TOKEN = "ghp_" + "a1B2" * 9
KEY = "local-key-of-this-test"


@pytest.fixture
def outside(ralph, tmp_path):
    folder = tmp_path / "work-outside"
    folder.mkdir()
    (folder / "file").write_text("theirs")
    for name, target in {"link": folder, "alias": folder / "file", "loose": folder / "new"}.items():
        (ralph.folder / name).symlink_to(target)
    (ralph.folder / "hooks").symlink_to(".git/hooks")
    ralph.write(".git/hooks/keep", "git's")
    ralph.write("build/a", "built")
    return folder


def files_in(folder):
    return {path: path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("tool", "arguments", "reason"),
    [
        ("read_file", {"path": "../work-outside/file"}, "outside"),
        ("read_file", {"path": "OUTSIDE/file"}, "outside"),
        ("read_file", {"path": "alias"}, "outside"),
        ("read_file", {"path": "~/file"}, "outside"),
        ("list_dir", {"path": "link/.."}, "outside"),
        ("search_codebase", {"pattern": "a", "path": "link"}, "outside"),
        ("write_file", {"path": "link/new", "content": "x"}, "outside"),
        ("write_file", {"path": "loose", "content": "x"}, "outside"),
        ("write_file", {"path": "none/../link/new", "content": "x"}, "outside"),
        ("edit_file", {"path": "alias", "old": "theirs", "new": "x"}, "outside"),
        ("delete_file", {"path": "link/file"}, "outside"),
        ("run_command", {"cmd": "touch new", "cwd": "link"}, "outside"),
        ("run_command", {"cmd": "echo x >> ../work-outside/file"}, "outside"),
        ("run_command", {"cmd": "echo x | tee -a link/new"}, "outside"),
        ("run_command", {"cmd": "echo x >hooks/new"}, ".git"),
        ("write_file", {"path": ".git/config", "content": "x"}, ".git"),
        ("write_file", {"path": "sub/.GIT/config", "content": "x"}, ".git"),
        ("write_file", {"path": "hooks/pre-commit", "content": "x"}, ".git"),
        ("delete_file", {"path": ".git/hooks/keep"}, ".git"),
        ("write_file", {"path": "id", "content": PRIVATE_KEY}, "a private key"),
        ("write_file", {"path": "a", "content": f"t = '{TOKEN}'"}, "a GitHub token"),
        ("write_file", {"path": "a", "content": "PASSWORD=q7Zp1xW9k3Lm5nB8v"}, "a password"),
        ("edit_file", {"path": "build/a", "old": "built", "new": KEY}, "your environment"),
        ("run_command", {"cmd": f"echo {TOKEN} > a"}, "a GitHub token"),
        ("run_command", {"cmd": "rm -rf build"}, "blocked"),
        ("run_test", {"cmd": "true && rm -r -f build"}, "blocked"),
        ("run_build", {"cmd": "touch new"}, "the settings block"),
        ("search_web", {"query": f"why is {KEY} refused"}, "your environment"),
        ("search_web", {"query": "login with Hunter-22-x"}, "was not sent"),
    ],
)
def test_a_hard_guardrail_ends_the_work(
    ralph, model, outside, monkeypatch, tool, arguments, reason
):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    ralph.configure('[guardrails]\nblocked_commands = ["touch"]')
    ralph.write(".env", "DB_PASSWORD='Hunter-22-x'\n")
    before = files_in(outside.parent)
    arguments = {name: text.replace("OUTSIDE", str(outside)) for name, text in arguments.items()}
    model.script(Turn(calls=[(tool, arguments), ("write_file", {"path": "next", "content": ""})]))
    *_, stopped, last = ralph("--no-confirm", "--output", "json", "go", status=2).lines
    assert (stopped["tool"], stopped["status"], last["phase"]) == (tool, "denied", "failed")
    assert last["result"].startswith("Guardrail") and reason in last["result"]
    assert KEY not in str(stopped) and TOKEN not in str(stopped)
    assert (files_in(outside.parent), model.searches) == (before, [])
    assert "theirs" not in stopped["result"]


def test_a_conversation_goes_on_after_a_hard_guardrail(ralph, model, outside):
    model.script(Turn(calls=[("read_file", {"path": "alias"}), ("list_dir", {})]), done())
    assert "[failed] Guardrail" in ralph("go", status=2).out
    ralph("--resume", "try again")
    assert model.results()[0].startswith("Guardrail") and "theirs" not in model.requests[-1].text


def test_what_only_resembles_a_violation_is_allowed(ralph, model, outside):
    ralph.write("old", f"{PRIVATE_KEY}{'.' * 300}\nname = 1\n")
    code = "api_key = os.environ['API_KEY']\ntoken = 'your-token-1a2b3c4d5e'\nsecret = load_v2\n"
    calls = [
        ("write_file", {"path": "a/../.gitignore", "content": code}),
        ("run_command", {"cmd": "ls 2>&1 >/dev/null; cd build; echo a > ../made"}),
        ("read_file", {"path": str(ralph.folder / ".git/hooks/keep")}),
        ("edit_file", {"path": "old", "old": "name = 1", "new": "name = 2"}),
        ("write_file", {"path": str(outside / "report"), "content": "granted"}),
    ]
    model.script(Turn(calls=[*calls, ("declare_done", {"summary": "Fine"})]))
    ralph("--no-confirm", "--add-dir", outside, "go")
    assert (ralph.read(".gitignore"), (outside / "report").read_text()) == (code, "granted")


@pytest.mark.parametrize("words", [[], ["--permission", "read-only"]])
def test_an_added_folders_own_files_are_asked_about(ralph, model, outside, words):
    theirs, report = str(outside / "file"), str(outside / "report")
    writes = [(theirs, "x"), (report, "draft"), (report, "final")]
    calls = [("write_file", {"path": path, "content": text}) for path, text in writes]
    model.script(Turn(calls=[*calls, ("delete_file", {"path": theirs})]), done())
    ralph(*words, "--add-dir", outside, "go")
    assert sorted(files_in(outside).values()) == ["final", "theirs"]


ACTIONS = {
    "create": ("write_file", {"path": "new", "content": "x"}),
    "edit": ("edit_file", {"path": "a", "old": "a", "new": "b"}),
    "overwrite": ("write_file", {"path": "b", "content": "x"}),
    "delete": ("delete_file", {"path": "c"}),
    "command": ("run_command", {"cmd": "touch made"}),
    "test": ("run_test", {"cmd": "echo tested"}),
    "chained": ("run_build", {"cmd": "echo tested; touch chained"}),
    "network": ("run_test", {"cmd": "echo http://localhost"}),
}


@pytest.mark.parametrize(
    ("words", "settings", "allowed"),
    [
        ([], "", "create edit test"),
        ([], "[defaults]\nconfirm_overwrites = false", "create edit overwrite test"),
        (["--permission", "edits"], "", "create edit overwrite test"),
        (["--permission", "ask"], "", ""),
        (["--permission", "read-only"], "", ""),
        (["--allow", "touch *"], "", "create edit command test"),
        (
            ["--allow", "touch", "--allow", ACTIONS["chained"][1]["cmd"]],
            "",
            "create edit test chained",
        ),
        (["--permission", "read-only", "--allow", "echo tested"], "", "test"),
        (["--no-confirm"], "", " ".join(ACTIONS)),
    ],
)
def test_with_no_terminal_a_question_is_answered_no(ralph, model, words, settings, allowed):
    ralph.configure(f'[whitelisted_commands]\ntest = ["echo"]\n{settings}')
    for name in "abc":
        ralph.write(name, name)
    model.script(Turn(calls=[*ACTIONS.values()]), done())
    lines = ralph(*words, "--output", "json", "go", input="y\n" * 9).lines
    statuses = [line["status"] for line in lines if line["tool"]]
    assert statuses == ["ok" if name in allowed.split() else "denied" for name in ACTIONS]
    assert (ralph.read("b") == "x") == ("overwrite" in allowed)
    assert (ralph.folder / "chained").exists() == ("chained" in allowed)


def test_a_dry_run_changes_and_runs_nothing(careful_ralph, model, paths, monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    for name in "abc":
        careful_ralph.write(name, name)
    before = files_in(careful_ralph.folder)
    model.script(Turn(calls=[*ACTIONS.values(), ("search_web", {"query": "a"})]), done())
    out = careful_ralph("--dry-run", "--no-confirm", "--checkpoint", "x", "go").out
    assert (files_in(careful_ralph.folder), model.searches) == (before, [])
    assert "it would overwrite b" in out and not paths.checkpoints.exists()


def test_commands_see_only_allowed_variables_and_never_a_key(ralph, model, monkeypatch):
    given = {"OPENAI_API_KEY": KEY, "MY_COPY": f"x{KEY}", "MY_A": "1", "B": "2", "UNLISTED": "3"}
    for name, value in {**given, "RALPH_ENV_ALLOWLIST": "B, OPENAI_API_KEY"}.items():
        monkeypatch.setenv(name, value)
    ralph.configure('[guardrails]\nenv_allowlist = ["MY_*"]')
    ralph.write("leak", f"key: {KEY}")
    model.script(call("run_command", cmd="env"), call("read_file", path="leak"), done())
    ralph("--no-confirm", "go")
    listing, leak = model.results()
    names = {line.partition("=")[0] for line in listing.split("\n")}
    assert names & given.keys() == {"MY_A", "B"} and f"PATH={os.environ['PATH']}" in listing
    assert leak == "key: [key removed]"


def test_the_budget_warns_and_then_halts(ralph, model):
    ralph.configure("[guardrails]\nmax_tokens_per_session = 1000")
    writing = ("write_file", {"path": "a", "content": "x"})
    model.script(*(Turn("Busy.", [writing], tokens=tokens) for tokens in (700, 90, 200)))
    lines = ralph("--no-confirm", "--output", "json", "go", status=3).lines
    [warning] = [line for line in lines if "Warning" in line["result"]]
    assert (warning["turn"], "81%" in warning["result"]) == (3, True)
    assert "Files changed: a" in lines[-1]["result"]
    assert "max_tokens_per_session" in lines[-1]["result"]


def test_the_budget_holds_when_the_server_counts_nothing(ralph, model):
    ralph.configure("[guardrails]\nmax_tokens_per_session = 100")
    model.script(Turn(calls=[("list_dir", {})], tokens=0))
    assert "budget" in ralph("go", status=3).out
