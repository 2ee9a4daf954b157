from dataclasses import replace

import pytest

from termdeck.agents.guard.judge import edit_refusal, policy_refusal, refusal
from termdeck.agents.guard.policy import FORBIDDEN, forbidden_tools
from termdeck.agents.headless.base import WorkerRights
from termdeck.config.sections.policy import Rule
from termdeck.plans.workers.policy import rules_for_guard

RULES = [
    Rule("allow", path=("keys.example",)),
    Rule("deny", path=("**/keys*",)),
    Rule("ask", tool=("edit",), path=("migrations/",)),
    Rule("deny", agent=("other",), path=("README",)),
    Rule("deny", tool=("web_search",)),
    Rule("deny"),
]


@pytest.fixture
def rights(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "keys").touch()
    (tmp_path / "link").symlink_to("keys")
    policies = [rules_for_guard(RULES, "mine", str(tmp_path))]
    given = WorkerRights(
        "edits", "/handoff", ["sort *"], policies=policies, workspace=str(tmp_path)
    )
    return WorkerRights.given_in(given.variables())


@pytest.mark.parametrize("judge", [refusal, policy_refusal])
def test_a_command_may_not_name_a_refused_file(rights, judge):
    for text in ("sort keys", "cat link", "cat k*", "wc < keys", "cd sub && ls && cat ../link"):
        assert judge(text, rights, "") == FORBIDDEN, text
    for text in ("cat README", "ls migrations"):
        assert not judge(text, rights, ""), text


def test_the_first_rule_decides_about_an_edit(rights):
    names = ("keys", "keys.example", "migrations/1.sql", "README")
    refused = [name for name in names if edit_refusal([name], rights, ["write"])]
    assert refused == ["keys", "migrations/1.sql"]


def test_a_whole_tool_is_denied_except_in_full(rights):
    assert forbidden_tools(rights) == ["web_search"]
    assert forbidden_tools(replace(rights, mode="full")) == []
