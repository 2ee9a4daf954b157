import pytest

from termdeck.agents.logs.formats import log_format
from termdeck.agents.profile import Profile
from termdeck.agents.recognise import Process, inferred_identity

PARENT = "12a68300-aa34-460b-8c3e-b78bfa2f8dfe"


@pytest.mark.parametrize(("flags", "expected"), [((), PARENT), (("--fork-session",), None)])
def test_a_fork_is_not_taken_for_the_conversation_on_its_command_line(tmp_path, flags, expected):
    logs = tmp_path / ".claude/projects/shop"
    logs.mkdir(parents=True)
    (logs / f"{PARENT}.jsonl").touch()
    command = ("claude", "--resume", PARENT, *flags)
    process = Process(1, 0, str(tmp_path), command, {"HOME": str(tmp_path)})
    found = inferred_identity(Profile("scribe", log_format="claude"), process, "", "", (), True)
    assert (found and found.conversation) == expected


def test_a_process_file_that_is_cut_within_a_character_names_no_conversation(tmp_path):
    (tmp_path / "sessions").mkdir()
    (tmp_path / "sessions/7.json").write_bytes('{"cwd": "/home/é'.encode()[:-1])
    env = {"CLAUDE_CONFIG_DIR": str(tmp_path)}
    assert log_format("claude").open_conversation(7, 0, env) == ""
