import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.config.settings import load_settings
from termdeck.deck.environment import storable


def stored(paths, env):
    settings = load_settings(paths)
    return storable(env, settings, load_profiles(settings))


@pytest.mark.parametrize(
    "variable",
    [
        "PATH=/nix/store/9f3k2m1x8c7v6b5n4a3s2d1f0g9h8j7k-git/bin:/usr/bin",
        "VIRTUAL_ENV=/home/me/.cache/envs/shop-a8B3k9Qz-py3.11",
        "CLAUDE_CONFIG_DIR=/home/me/.claude-work",
        "ANTHROPIC_BASE_URL=https://gateway.example.com:8443/v1",
        "ANTHROPIC_MODEL=claude-sonnet-4-5-20250929",
        "MAX_THINKING_TOKENS=32000",
        "GIT_AUTHOR_EMAIL=me@example.com",
        "NODE_OPTIONS=--max-old-space-size=4096",
        "AWS_PROFILE=staging",
        "LANG=en_US.UTF-8",
        "FEATURE=",
    ],
)
def test_plain_variables_are_stored(paths, variable):
    env = dict([variable.split("=", 1)])
    assert stored(paths, env) == env


@pytest.mark.parametrize(
    "variable",
    [
        "OPENAI_API_KEY=short",
        "npm_config__authToken=short",
        "PGPASSWORD=hunter",
        "MYSQL_PWD=hunter",
        "GH_PAT=short",
        "AWS_SECRET_ACCESS_KEY=/starts/like/a/path",
        "ANTHROPIC_CUSTOM_HEADERS=X-Team: short",
        "DATABASE_URL=postgres://me:hunter@db/shop",
        "https_proxy=me:hunter@proxy:3128",
        "ORACLE=me/hunter@db:1521",
        "FEED=https://example.com/feed?t=short",
        "ALERTS=https://hooks.example.com/T01AB2CD3/B04EF5GH6/x",
        'OPENCODE_CONFIG_CONTENT={"provider": {"apiKey": "short"}}',
        "DB=Server=db;Password=hunter",
        "TOOL_FLAGS=-v --token short",
        "WORK=sk-short",
        "GH=ghp_16C7e42F292c6912E7710c838347Ae178B4a",
        "CHAT=xoxb-1-aaaaaaa-bbbbbbb-ccccccc",
        "FORGE=glpat-aaaaaaa-bbbbbbb-cccc1",
        "HEROKU=01234567-89ab-cdef-0123-456789abcdef",
        "BLOB=-----BEGIN-----\nabc",
        "DISPLAY=:0",
        "SSH_AUTH_SOCK=/tmp/agent",
        "TMUX=/tmp/tmux",
    ],
)
def test_secrets_and_what_ends_with_the_login_are_not(paths, variable):
    assert stored(paths, dict([variable.split("=", 1)])) == {}


def test_the_config_has_the_last_word(termdeck, paths):
    rules = 'secret_variables = ["ACME_*"]\nplain_variables = ["KEYMAP", "ACME_A"]'
    termdeck.configure(f"[restore]\n{rules}")
    assert stored(paths, {"ACME_A": "a", "KEYMAP": "vi"}) == {"KEYMAP": "vi"}
