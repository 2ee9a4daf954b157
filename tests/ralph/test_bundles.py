import os

import pytest

from termdeck.core.paths import Paths
from tests.prompts.conversing import ask
from tests.ralph.scripted import Turn, call, done


@pytest.mark.slow
def test_a_conversation_resumes_in_another_data_folder_and_path(
    termdeck, model, tmp_path, monkeypatch
):
    model.script(Turn("Said before the move"))
    termdeck.new(agent="ralph", name="r", permission="edits")
    ask(termdeck, "r", "Begin")
    file, old = termdeck.run("bundle", "export", "r").stdout.strip(), termdeck.folder

    termdeck.clean_up()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
    termdeck.paths, termdeck.folder = Paths(), tmp_path / "my code"
    termdeck.folder.mkdir()
    (first,), (copy,) = (termdeck.json("bundle", "import", file)["sessions"] for _ in range(2))
    assert first["conversation"] != copy["conversation"]
    for name in ("r", "r-2"):
        termdeck.call("resume", session=name)
    for name in ("r", "r-2"):
        model.script(call("write_file", path=name, content="x"), done())
        ask(termdeck, name, f"Go on as [{name}]")
        assert "Said before the move" in model.requests[-1].text
    assert "[r]" not in model.requests[-1].text
    assert {"r", "r-2"} <= set(os.listdir(termdeck.folder)) - set(os.listdir(old))
