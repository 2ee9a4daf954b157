import pytest

from termdeck.agents.copilot.denials import may_be_denied


@pytest.mark.parametrize(
    ("command", "words", "settings", "expected"),
    [
        ("ls && rm a", ["--deny-tool=shell(rm:*)"], "", True),
        ("rm a", ["--deny-tool", "notes", "shell(git push),shell(rm)"], "", True),
        ("rm a", ["--deny-tool", "shell"], "", True),
        ("rm a", ["--deny-tool=shell(git push)", "--allow-tool", "shell(rm)"], "", False),
        ("echo a > b", ["--deny-tool=write(b)"], "", True),
        ("cat b", ["--deny-tool=write"], "", False),
        ("curl localhost", ["--deny-url=localhost"], "", True),
        ("curl localhost", [], '{"deniedUrls": ["localhost"]}', True),
        ("ls", [], '{"hooks": {"permissionRequest": []}}', True),
    ],
)
def test_what_the_hook_must_leave_to_copilot(command, words, settings, expected):
    assert may_be_denied(command, words, settings) == expected
