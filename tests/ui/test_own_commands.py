import json
import subprocess

import pytest

from tests.harness.product import is_running
from tests.harness.waiting import until

DUMP = 'env | grep ^TERMDECK_ > \\"$HOME/told.tmp\\"; pwd >> ~/told.tmp; mv ~/told.tmp ~/told'


def command(name, run, place="popup", key="G", more=""):
    return f'[commands.{name}]\nrun = "{run}"\nin = "{place}"\nkey = "{key}"\n{more}\n'


@pytest.fixture
def home(paths):
    return paths.data.parent.parent


def written(path):
    until(lambda: path.exists() and path.read_text().endswith("\n"))
    return path.read_text()


@pytest.mark.parametrize("place", ["popup", "split", "tab", "background"])
def test_a_command_runs_in_the_present_folder_and_learns_all_from_variables(termdeck, home, place):
    branch, name = "x$(touch${IFS}pwned)'", "a'; touch pwned; '"
    subprocess.run(["git", "init", "-qb", branch, termdeck.folder], check=True)
    (termdeck.folder / "src dir").mkdir()
    termdeck.configure(command("dump", DUMP, place))
    shell = termdeck.new(name=name)
    console = termdeck.attach()
    console.type("cd 'src dir'; echo $((6 * 7))\r")
    console.see("42")
    console.prefix("G")
    *variables, folder = written(home / "told").splitlines()
    told = dict(line.partition("=")[::2] for line in variables)
    assert folder == str(termdeck.folder / "src dir")
    assert (told["TERMDECK_SESSION_ID"], told["TERMDECK_SESSION_NAME"]) == (shell, name)
    assert (told["TERMDECK_PROJECT"], told["TERMDECK_BRANCH"]) == ("shop", branch)
    assert told["TERMDECK_PROJECT_DIR"] == str(termdeck.folder)
    until(lambda: [one["id"] for one in termdeck.call("ls")] == [shell])
    assert termdeck.call("signals") == []
    assert not list(termdeck.folder.rglob("pwned"))


def test_the_selection_is_what_is_marked_or_else_what_was_copied(termdeck, home):
    termdeck.configure(command("show", "printenv TERMDECK_SELECTION > ~/told", "background"))
    termdeck.new("sh", "-c", "echo '$(touch pwned) one'; echo two; exec cat")
    console = termdeck.attach()
    console.see("two")
    console.prefix("[", "k", "V", "y")
    console.see("characters")
    console.prefix("G")
    assert written(home / "told").strip() == "two"
    (home / "told").unlink()
    console.prefix("[", "k", "k", "V")
    console.prefix("G")
    assert written(home / "told").strip() == "$(touch pwned) one"
    assert not (termdeck.folder / "pwned").exists()


def test_a_selection_that_is_too_long_stops_only_a_line_that_uses_it(termdeck, home):
    termdeck.call(
        "command exec", line="echo ran > ~/told", place="background", selection="x" * 10**6
    )
    assert written(home / "told") == "ran\n"
    words = ("command", "exec", "echo $TERMDECK_SELECTION", "--place", "background")
    assert "64 KB" in termdeck.run(*words, "--selection", "x" * 70_000, status=2).stderr


@pytest.mark.parametrize("place", ["popup", "split", "tab", "background"])
def test_the_output_of_a_failure_stays_readable(termdeck, place):
    termdeck.configure(command("lint", "echo line $((6 * 7)); echo no good >&2; exit 3", place))
    termdeck.new()
    console = termdeck.attach()
    console.prefix("G")
    if place == "background":
        console.see("lint exited with 3: no good", "lint failed")
        console.prefix("~")
    console.see("line 42", "no good", "exit 3")
    if place in ("popup", "background"):
        console.press("esc")
        console.lose("line 42")
        console.lose("lint failed")


def test_what_a_background_command_starts_outlives_it(termdeck, home):
    termdeck.configure(command("open", "sleep 600 & echo $! > ~/pid; echo opened", "background"))
    console = termdeck.attach()
    console.prefix("U")
    console.see("PROCESSES")
    console.prefix("G")
    console.see("open: opened", "PROCESSES")  # The view stays.
    until(lambda: not list(termdeck.paths.sessions.glob("popup-*")))
    assert is_running(int(written(home / "pid")))


def test_the_palette_runs_a_command_and_a_typed_line_and_follows_the_config(termdeck):
    termdeck.new()
    console = termdeck.attach()
    termdeck.configure(command("sum", "echo $((40 + 2)); read x", more='help = "Add them up"'))
    termdeck.run("server", "reload")
    console.prefix(":")
    console.type("add them up\r")
    console.see("42", "sum · ")
    console.press("enter")
    console.lose("sum · ")
    console.prefix(":")
    console.type("!echo $((50 + 5))\r")
    console.see("55", "✓ done")
    console.press("q")
    console.lose("✓ done")
    console.prefix(":")
    console.type("touch zzqq\r")
    console.see("Nothing matches")
    assert not (termdeck.folder / "zzqq").exists()


@pytest.mark.parametrize(
    ("config", "complaint"),
    [
        ('[commands.a]\nrun = "x"\nin = "window"', "popup"),
        ('[commands.a]\nrun = " "', "it is empty"),
        ('[commands.a]\nrun = "x"\nwidth = "wide"', "80%"),
        ('[commands.a]\nkey = "G"', "`commands.a.run` is missing"),
        ('[[hooks]]\nrun = "x"\non = "aproval"', "`approval`"),
        ('[[hooks]]\nrun = "x"\non = "zzz"', "finished"),
        ('[[hooks]]\nrun = "x"\non = []', "name an event"),
        ('[status]\nsegments = ["weather"]', "clock"),
    ],
)
def test_a_mistake_is_named_with_its_line(termdeck, config, complaint):
    termdeck.configure(config)
    said = termdeck.run("config", "check", status=1)
    assert complaint in said.stderr + said.stdout
    assert "line " in said.stderr + said.stdout


def test_a_script_lists_and_runs_commands_but_an_agent_does_not(termdeck, home):
    agent = '[agents.robot]\nprogram = "cat"\n'
    termdeck.configure(agent + command("note", "echo ran > ~/told", "background"))
    assert json.loads(termdeck.run("command", "list", "--json").stdout)[0]["key"] == ["G"]
    assert "`note`" in termdeck.run("command", "run", "nite", status=2).stderr
    assert "attached" in termdeck.run("scratch", status=1).stderr
    robot = {"TERMDECK_SESSION": termdeck.new(agent="robot")}
    for words in (["command", "run", "note"], ["command", "exec", "true"], ["scratch"]):
        assert "agent's pane" in termdeck.run(*words, env=robot, status=1).stderr
    assert "agent's pane" in termdeck.run("tab", "sync", "on", env=robot, status=1).stderr
    termdeck.run("command", "run", "note")
    assert written(home / "told") == "ran\n"
