"""What the user need not be asked twice, and limits that can be passed."""

import shlex

import pytest

from termdeck.agents.headless.base import WorkerRights
from termdeck.core.conversation import Usage
from termdeck.ralph.allowances import Allowance, Allowances
from termdeck.ralph.conversation_logs import ConversationLogs
from termdeck.ralph.guardrails.passwords import passwords_in
from termdeck.ralph.messages import ModelReply
from tests.harness.product import PROGRAM
from tests.ralph.scripted import Turn, call, done
from tests.ralph.test_pane import waiting
from tests.ralph.test_terminal import reply

BUDGET = "[guardrails]\nmax_tokens_per_session = 1000"
COSTLY = Turn(calls=[("list_dir", {})], tokens=1200)


@pytest.mark.parametrize(
    ("allowed", "later", "covered"),
    [
        ("npm run lint", "npm run lint -- --fix", True),
        ("uv run ruff check a.py", "uv run ruff format b.py", True),
        ("npm run lint", "npm run deploy", False),
        ("npm run lint", "npm run lint; touch a", False),
        ("cat a", "cat ../a", False),
        ("git push", "git push --force", False),
        ("rm *", "rm a", False),
        ("ls | wc -l", "ls | wc -l", True),
        ("ls | wc -l", "ls", False),
    ],
)
def test_what_allowing_always_covers(allowed, later, covered):
    allowance = Allowance.offered_for(allowed, "here")
    assert (allowance.covers(later, "here"), allowance.covers(later, "there")) == (covered, False)


@pytest.mark.slow
def test_at_the_terminal_a_command_is_allowed_once_and_both_limits_offer_more(
    termdeck, ralph, model
):
    ralph.configure(BUDGET)
    counting = Turn(calls=[("run_command", {"cmd": "echo x >> count"})], tokens=1)
    model.script(counting, counting, COSTLY, Turn(calls=[("list_dir", {})], tokens=1))
    console = termdeck.console([PROGRAM, "ralph", "--max-turns", "2", "go"], size=(60, 120))
    reply(console, "Always: This command, for the rest of this conversation", "a")
    reply(console, "Go on for 2 more turns?", "y")
    reply(console, "Go on with 1,000 more tokens?", "y")
    console.until(lambda: console.text.count("Go on for 2 more turns?") == 2)
    reply(console, "", "n")
    assert console.exit_status() == 3

    model.script(counting, done(), counting, done())
    termdeck.run("ralph", "--resume")
    assert model.results()[0] == model.results()[-1] == "Exit status 0."
    termdeck.run("ralph", "--new-session", "go")
    assert model.results()[-1].startswith("Denied")
    assert (termdeck.folder / "count").read_text() == "x\n" * 3


@pytest.mark.slow
def test_always_can_be_answered_in_the_inbox(termdeck, model):
    model.script(call("run_command", cmd="mkdir a"), call("run_command", cmd="mkdir b"), done())
    termdeck.new(agent="ralph", name="r", prompt="Begin")
    request = waiting(termdeck, "mkdir a")
    assert request["always"].startswith("Commands that start with `mkdir`")
    termdeck.call("approve", request=request["id"], always=True)
    termdeck.await_state("r", "idle")
    assert (termdeck.folder / "b").is_dir()


@pytest.mark.parametrize("limit", [("--max-turns", 1), ()])
def test_the_advice_at_a_limit_works_with_the_same_rights(ralph, model, limit):
    ralph.configure("" if limit else BUDGET)
    touching = [("run_command", {"cmd": "touch a"}), ("declare_done", {"summary": "Done"})]
    model.script(COSTLY, Turn(calls=touching, tokens=1))
    stopped = ralph(*limit, "--allow", "touch *", "go", status=3)
    ralph(*shlex.split(stopped.err.partition("Go on with: termdeck ralph ")[2]))
    assert (ralph.folder / "a").exists()


def test_a_worker_has_no_limit_of_its_own_and_outlives_a_guardrail(ralph, model):
    ralph.configure(BUDGET)
    leaking = call("write_file", path="db.py", content='password = "hunter22"')
    model.script(*[COSTLY] * 21, call("run_command", cmd="sudo true"), leaking, done())
    finished = ralph("--worker", "--output", "json", "go")
    assert [line.get("status") for line in finished.lines].count("denied") == 2
    assert "hunter22" not in finished.out and not (ralph.folder / "db.py").exists()


def test_a_worker_keeps_away_from_a_file_that_the_policy_denies(ralph, model, monkeypatch):
    (ralph.folder / "keys").write_text("wombat")
    rule = {"decision": "deny", "path": ["keys*"], "tool": [], "command": []}
    rights = WorkerRights("edits", "/handoff", policies=[[rule]], workspace=str(ralph.folder))
    monkeypatch.setenv(*rights.variables().popitem())
    writes = (call("write_file", path=name, content="x") for name in ("keys2", "other"))
    model.script(
        call("read_file", path="keys"), call("run_command", cmd="cat keys"), *writes, done()
    )
    finished = ralph("--worker", "--permission", "edits", "--output", "json", "go")
    assert [line.get("status") for line in finished.lines].count("denied") == 3
    assert "wombat" not in finished.out and (ralph.folder / "other").exists()


@pytest.mark.parametrize(
    ("path", "text", "stopped"),
    [
        ("db.py", 'password = "hunter2"', True),
        ("db.py", 'DB_PASSWORD: str = "swordfish"', True),
        ("db.py", "connect(user='app', passwd='Tr0ub4dor&3')", True),
        ("db.py", 'PASSWORD = "P@$$w0rd"', True),
        ("db.py", 'password = "password123"', True),
        ("db.py", 'os.getenv("DB_PASSWORD", "Winter2031!")', True),
        ("db.go", 'dbPassword := "correct horse battery"', True),
        ("db.json", '{"password": "s3cr3t-P4ss"}', True),
        ("db.js", 'const url = "postgres://app:hunter2@db/app"', True),
        ("compose.yml", "  - MYSQL_ROOT_PASSWORD=hunter2", True),
        ("config.yaml", "password: hunter2", True),
        ("tests/test_login.py", 'password = "hunter2"', False),
        (".env.example", "PASSWORD=hunter2", False),
        ("db.py", 'password = os.environ["DB_PASSWORD"]', False),
        ("db.py", "password=password2", False),
        ("db.py", 'password = "changeme"', False),
        ("db.py", 'PASSWORD = "password"', False),
        ("db.py", 'ENV_PASSWORD = "APP_DB_PASSWORD"', False),
        ("db.py", 'url = f"postgres://app:{password}@db"', False),
        ("db.py", 'fields = ("password", "password2")', False),
        ("db.py", 'getpass("Password: ") or input("Password: ")', False),
        ("form.js", 'labels = {password: "Kennwort"}', False),
        ("form.php", "'password' => 'required|min:8'", False),
        ("compose.yml", "POSTGRES_PASSWORD: ${DB_PASSWORD}", False),
    ],
)
def test_what_is_a_hard_coded_password(path, text, stopped):
    assert any(passwords_in(text, path)) == stopped


def test_a_password_is_stopped_on_its_way_in_but_may_be_taken_out(ralph, model):
    line = 'password = "hunter2"'
    for leak in (
        call("write_file", path="db.py", content=line),
        call("run_command", cmd=f"echo '{line}' > db.py"),
    ):
        model.script(leak)
        assert "hard-coded password" in ralph("--no-confirm", "go", status=2).out
    assert not (ralph.folder / "db.py").exists()
    ralph.write("db.py", line)
    model.script(call("run_command", cmd=f"sed -i.old 's/{line}/pass/' db.py"), done())
    ralph("--no-confirm", "go")
    assert ralph.read("db.py").strip() == "pass"


def test_a_fork_inherits_neither_a_renewed_budget_nor_an_allowed_command(paths):
    logs = ConversationLogs(paths)
    parent = logs.new()
    parent.journal.append("start", workspace="here")
    parent.add_reply(ModelReply("Costly", usage=Usage(5000)))
    parent.renew_budget()
    Allowances(parent).add(Allowance.offered_for("make deploy", "here"))

    copy = logs.fork(parent)
    copy.add_reply(ModelReply("Cheap", usage=Usage(70)))
    assert copy.budget_spent == 70 and copy.turns == 2
    assert not Allowances(copy).cover("make deploy", "here")
