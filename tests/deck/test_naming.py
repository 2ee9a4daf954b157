import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.deck.naming import agent_title, command_label, prompt_label
from tests.harness.settings import settings_from

PROFILES = load_profiles(settings_from({}, "none"))


@pytest.mark.parametrize(
    ("agent", "title", "label"),
    [
        ("claude", "✳ Claude Code", ""),
        ("claude", "⠂ Fix the feed", "Fix the feed"),
        ("claude", "me@box: ~/shop", ""),
        ("claude", "claude --resume", ""),
        ("claude", "◐ 修正する", "修正する"),
        ("codex", "⠋ shop", ""),
        ("codex", "[ ! ] Action Required | Fix the feed | shop", "Fix the feed"),
        ("codex", "019a7c1e-52aa-7c30-9d11-3f2b6...", ""),
        ("opencode", "OpenCode", ""),
        ("opencode", "OC | Fix the feed", "Fix the feed"),
        ("opencode", "OC | New session - 2027-01-01T09:00:00.000Z", ""),
        ("gemini", "✦  Working… (shop)", ""),
        ("gemini", "✋  Action Required (shop)", ""),
        ("copilot", "Fix the feed - GitHub Copilot", "Fix the feed"),
        ("copilot", "GitHub Copilot", ""),
    ],
)
def test_a_title_counts_only_when_it_is_about_the_work(agent, title, label):
    profile = PROFILES[agent]
    names = profile.title, profile.name, profile.program
    assert agent_title(title, profile.title_noise, "/code/shop", *names) == label


def test_a_prompt_gives_its_first_line_of_words():
    assert prompt_label("\n---\n# Fix the feed\nIt is empty.") == "Fix the feed"
    assert len(prompt_label("word " * 100)) == 80


@pytest.mark.parametrize(
    ("words", "label"),
    [
        (["/usr/bin/vim", "README.md"], "vim README.md"),
        (["node", "/usr/lib/bin/npm", "run", "dev"], "npm run dev"),
        (["python3", "-c", "import os\nos.abort()"], "python3"),
        (["cat", "a\x1b[2Jb"], "cat ab"),
    ],
)
def test_a_command_reads_as_it_was_typed(words, label):
    assert command_label(words) == label
