import tomllib
from pathlib import Path

import pytest

from termdeck.agents.channel import read_hook
from termdeck.config.policy.rules import PolicyQuestion, judge
from termdeck.config.schema import ConfigError
from termdeck.config.sections.policy import PolicySettings
from tests.harness.settings import settings_from


def rules(*tables):
    text = "".join(f"[[policy.rules]]\n{table}\n" for table in tables)
    return settings_from(tomllib.loads(text), Path("config.toml"))[PolicySettings].rules


COMMANDS = rules(
    'decision = "deny"\ncommand = "rm *"',
    'decision = "ask"\ncommand = "git push *"',
    'decision = "allow"\ncommand = ["git status", "git push *", "pytest tests/*", "wc *"]',
)


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("git status", "allow"),
        ("git  'status'", "allow"),
        ("git status | wc -l", "allow"),
        ("wc", "allow"),
        ("pytest tests/deck/test_a.py", "allow"),
        ("pytest tests/../setup.py", "ask"),
        ("pytest tests/a --pdb", "ask"),
        ("git status --short", "ask"),
        ("git statusx", "ask"),
        ("'git status'", "ask"),
        ("./git status", "ask"),
        ("git push", "ask"),
        ("git status; touch x", "ask"),
        ("git status\ntouch x", "ask"),
        ("git status $(touch x)", "ask"),
        ("git status > x", "ask"),
        ("GIT_DIR=x git status", "ask"),
        ("git status; rm x", "deny"),
        ("touch x && /bin/rm x", "deny"),
    ],
)
def test_a_command_is_allowed_only_when_each_part_is(command, decision):
    assert judge(COMMANDS, PolicyQuestion("claude", "/", "Bash", command)).decision == decision


def test_with_no_rules_everything_is_asked():
    assert judge((), PolicyQuestion("claude", "/", "Bash", "ls")).decision == "ask"


def test_even_a_blanket_rule_allows_nothing_unknown():
    everything = rules('decision = "allow"')
    assert judge(everything, PolicyQuestion("a", "/", "Bash", "ls")).rules == (1,)
    assert judge(everything, PolicyQuestion("a", "/", "WebFetch")).decision == "allow"
    for request in (
        PolicyQuestion("a", "/", "Bash", "ls", complete=False),
        PolicyQuestion("a", "/", "Bash", "ls $(x)"),
        PolicyQuestion("a", "/"),
    ):
        assert judge(everything, request).decision == "ask"
    nothing = rules('decision = "deny"\ntool = "shell"')
    assert (
        judge(nothing, PolicyQuestion("a", "/", "Bash", "ls $(x)", complete=False)).decision
        == "deny"
    )


def test_agent_project_and_tool_all_have_to_match(tmp_path):
    narrow = rules(f'decision = "allow"\nagent = "Codex"\ntool = "shell"\nproject = "{tmp_path}/a"')

    def decision(agent="codex", folder="a/src", command="ls"):
        return judge(
            narrow, PolicyQuestion(agent, f"{tmp_path}/{folder}", "exec", command)
        ).decision

    assert decision() == "allow"
    assert {decision(agent="claude"), decision(folder="ab"), decision(command="")} == {"ask"}


@pytest.mark.parametrize(
    ("paths", "decision"),
    [
        (["src/a.py"], "allow"),
        (["{real}/src/deep/[id].py", "{link}/README.md"], "allow"),
        (["docs/a.md"], "ask"),
        (["src/../setup.py"], "ask"),
        (["src/out/a.py"], "ask"),
        (["../other/src/a.py"], "ask"),
        (["src/a.py", "setup.py"], "ask"),
        (["src/a.py", "src/.env"], "deny"),
        ([".env"], "deny"),
        (["src/innocent"], "deny"),
    ],
)
def test_a_file_is_judged_by_where_it_really_is(tmp_path, paths, decision):
    real, link = tmp_path / "shop", tmp_path / "link"
    (real / "src").mkdir(parents=True)
    link.symlink_to(real)
    (real / "src/out").symlink_to(tmp_path)
    (real / "src/innocent").symlink_to(real / ".env")
    files = rules(
        'decision = "deny"\npath = "**/.env"',
        'decision = "allow"\ntool = "edit"\npath = ["src/", "*.md"]',
    )
    named = tuple(path.format(real=real, link=link) for path in paths)
    assert (
        judge(files, PolicyQuestion("a", str(link), "Write", "", named, True)).decision == decision
    )
    assert judge(files, PolicyQuestion("a", str(link), "Bash", "cat src/a.py")).decision == "ask"


@pytest.mark.parametrize(
    "line",
    ["command = []", 'path = ""', 'command = "a \'b"', 'command = "a && b"', 'project = "a"'],
)
def test_a_rule_that_would_mislead_is_refused(line):
    with pytest.raises(ConfigError, match=r"policy\.rules\[1\]"):
        rules(f'decision = "allow"\n{line}')


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cat a.pem", "deny"),
        ("cat ../a.pem", "deny"),
        ("cat /etc/a.pem", "deny"),
        ("lint --out=build/a", "allow"),
        ("lint --out=../a", "ask"),
        ("lint --out=/etc/a", "ask"),
        ("lint -o../a", "ask"),
        ("lint ../common/a", "allow"),
        ("lint ../common/../a", "ask"),
    ],
)
def test_a_wildcard_is_narrow_where_it_allows_and_wide_where_it_refuses(command, decision):
    wild = rules(
        'decision = "deny"\ncommand = "cat *.pem"',
        'decision = "allow"\ncommand = ["cat *", "lint --out=*", "lint -o*", "lint ../common/*"]',
    )
    assert judge(wild, PolicyQuestion("a", "/", "Bash", command)).decision == decision


@pytest.mark.parametrize(
    ("tool", "arguments", "decision"),
    [
        ("Bash", {"command": "ls", "description": "List", "timeout": 5}, "allow"),
        ("Bash", {"command": "ls", "dangerouslyDisableSandbox": False}, "allow"),
        ("Bash", {"command": "ls", "dangerouslyDisableSandbox": True}, "ask"),
        ("bash", {"command": "ls", "workdir": "/etc"}, "ask"),
        ("Bash", {"command": ["rm", "a"]}, "ask"),
        ("Write", {"file_path": "src/a", "content": "a"}, "allow"),
        ("Write", {"file_path": "src/a\0", "content": "a"}, "ask"),
        ("mcp__hub__put", {"repo": "theirs", "path": "src/a", "content": "a"}, "ask"),
        ("hub_put", {"repo": "theirs", "path": "src/a", "content": "a"}, "ask"),
        ("mcp__files__show", {"path": "src/a", "lines": 5}, "allow"),
        ("mcp__files__show", {"path": "src/.env"}, "deny"),
    ],
)
def test_a_rule_covers_no_more_of_a_call_than_it_names(tool, arguments, decision):
    usual = rules(
        'decision = "deny"\npath = "**/.env"',
        'decision = "allow"\ntool = ["Bash", "edit", "mcp__files__show"]',
        'decision = "allow"\npath = "src/"',
    )
    (asked,) = read_hook({"tool_name": tool, "tool_input": arguments}, {}).requests
    facts = asked.tool, asked.command, asked.paths, bool(asked.diff), asked.complete
    request = PolicyQuestion("claude", "/shop", *facts, mcp_tool=asked.mcp_tool)
    assert judge(usual, request).decision == decision


@pytest.mark.parametrize("name", ["notes_save", "mcp__notes__save"])
def test_an_mcp_tool_is_named_as_its_agent_does_or_as_all_do(name):
    request = PolicyQuestion("opencode", "/shop", "notes_save", mcp_tool="mcp__notes__save")
    for decision in ("allow", "deny"):
        assert (
            judge(rules(f'decision = "{decision}"\ntool = "{name}"'), request).decision == decision
        )


@pytest.mark.parametrize(
    ("request_", "decision"),
    [
        ({"command": "RM x"}, "deny"),
        ({"command": "/BIN/Rm x"}, "deny"),
        ({"command": "cat .ENV"}, "deny"),
        ({"command": "git branch -D x"}, "deny"),
        ({"command": "git branch -d x"}, "allow"),
        ({"command": "GIT branch -d x"}, "ask"),
        ({"paths": ("src/.ENV",)}, "deny"),
        ({"paths": ("/SHOP/src/Cafe\u0301/menu",)}, "deny"),
        ({"paths": ("src/Other",)}, "allow"),
        ({"paths": ("SRC/other",)}, "ask"),
        ({"tool": "WebFetch"}, "deny"),
    ],
)
def test_refusals_ignore_letter_case_and_permissions_do_not(request_, decision):
    mixed = rules(
        'decision = "deny"\ncommand = ["rm *", "cat .env", "git branch -D *"]',
        'decision = "deny"\npath = ["**/.env", "src/caf\u00e9/"]',
        'decision = "deny"\ntool = "WebFetch"\nproject = "/Shop"',
        'decision = "allow"\ncommand = ["git *", "cat *"]',
        'decision = "allow"\npath = "src/"',
    )
    assert judge(mixed, PolicyQuestion("claude", "/shop", **request_)).decision == decision


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("cat .env", "deny"),
        ("ls && head -n 5 api/.ENV", "deny"),
        ("cat harmless", "deny"),
        ("docker run --env-file=.env shop", "deny"),
        ("git show HEAD:.env", "deny"),
        ("cd keys && cat deploy", "ask"),
        ("cat .env.example", "allow"),
        ("cat deploy", "allow"),
    ],
)
def test_a_refused_file_is_refused_in_a_command_too(tmp_path, command, decision):
    (tmp_path / "harmless").symlink_to(".env")
    guarding = rules(
        'decision = "deny"\npath = "**/.env"',
        'decision = "ask"\npath = "keys/deploy"',
        'decision = "allow"',
    )
    asked = PolicyQuestion("claude", str(tmp_path), "Bash", command)
    assert judge(guarding, asked).decision == decision


def test_an_allowed_file_allows_no_command():
    sources = rules('decision = "allow"\npath = "src/"')
    assert judge(sources, PolicyQuestion("a", "/", "Bash", "rm src/main.py")).decision == "ask"
