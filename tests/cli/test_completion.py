import os
import shutil
import subprocess
from contextlib import closing

import pytest

from termdeck.core.session import SessionRecord
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS
from termdeck.store.sessions import save_session
from tests.harness.product import PROGRAM


def store_session(termdeck, name, **fields):
    with closing(open_database(termdeck.paths.database, MIGRATIONS)) as database:
        save_session(database, SessionRecord(name, name, "shell", "/", 0, 80, 24, **fields))


def offered(termdeck, line):
    words = ["termdeck", *line.split(" ")]
    env = {"_TERMDECK_COMPLETE": "bash_complete", "COMP_WORDS": " ".join(words)}
    lines = termdeck.run(env=env | {"COMP_CWORD": str(len(words) - 1)}).stdout.splitlines()
    return [line.removeprefix("plain,") for line in lines if line]


def test_words_and_session_names_are_offered_with_no_server(termdeck):
    assert offered(termdeck, "kill ") == []
    assert not termdeck.paths.data.exists()
    store_session(termdeck, "api tests")
    store_session(termdeck, "api-old", closed=True)
    assert offered(termdeck, "kill api") == ["'api tests'"]
    assert offered(termdeck, "resume api") == ["'api tests'", "api-old"]
    assert offered(termdeck, "backup re") == ["restore"]
    assert offered(termdeck, "new --split ") == ["right", "down"]
    assert offered(termdeck, "bundle import ") == ["file,"]
    assert offered(termdeck, "new --agent cla") == ["claude"]
    assert offered(termdeck, "--set sidebar.wi") == ["sidebar.width"]
    assert termdeck.processes() == []


@pytest.mark.parametrize(
    ("shell", "flags", "setup"),
    [
        ("bash", "--norc", 'eval "$(termdeck completion bash)"'),
        ("zsh", "-f", 'autoload compinit; compinit -uD; eval "$(termdeck completion zsh)"'),
    ],
)
def test_tab_completes_a_name(termdeck, shell, flags, setup):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    store_session(termdeck, "parser")
    env = {"PATH": f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}"}
    console = termdeck.console([shutil.which(shell), flags], env=env)
    console.type(f"{setup}; echo $((6 * 7))ready\r")
    console.see("42ready")
    console.type("termdeck kill par\t")
    console.see("termdeck kill parser")


@pytest.mark.skipif(not shutil.which("fish"), reason="needs fish")
def test_fish_completes_a_name(termdeck):
    store_session(termdeck, "parser")
    script = "termdeck completion fish | source; complete -C 'termdeck kill par'"
    env = os.environ | {"PATH": f"{os.path.dirname(PROGRAM)}:{os.environ['PATH']}"}
    done = subprocess.run(["fish", "-Nc", script], env=env, capture_output=True, text=True)
    assert done.stdout.split() == ["parser", "shell"], done.stderr
