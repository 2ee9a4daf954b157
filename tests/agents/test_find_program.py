import pytest

from termdeck.agents.find_program import FoundProgram, locate
from termdeck.agents.profile import Profile
from termdeck.agents.readiness import agent_problems
from termdeck.core.errors import TermdeckError

AGENT = Profile("scribe", program="scribe")


def install(folder):
    folder.mkdir(parents=True)
    (folder / "scribe").touch(mode=0o755)
    return str(folder / "scribe")


def test_the_config_comes_first_then_path_then_the_usual_folders(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path / "path")}

    def found(program="scribe"):
        return locate(program, AGENT, str(tmp_path), env)

    with pytest.raises(TermdeckError, match="not on your PATH"):
        found()
    install(tmp_path / ".nvm/versions/node/v9.1.0/bin")
    newest = tmp_path / ".nvm/versions/node/v22.3.0/bin"
    assert install(newest) == found().program
    assert found().search_path == f"{env['PATH']}:{newest}"
    assert FoundProgram(install(tmp_path / "path")) == found()
    assert FoundProgram(configured := install(tmp_path / "own")) == found(configured)


def test_a_form_calls_an_agent_missing_only_if_it_would_not_start(tmp_path):
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path / "path")}
    assert agent_problems([AGENT], env) == {"scribe": "scribe is not on your PATH"}
    install(tmp_path / ".local/bin")
    assert agent_problems([AGENT], env) == {}
