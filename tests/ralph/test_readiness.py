"""ralph is chosen for the user only when it has a model to ask."""

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.config.settings import load_settings
from termdeck.core.errors import TermdeckError
from termdeck.plans.workers.choice import installed_agent

LOCAL = "providers.openai.base_url = 'http://localhost'"


@pytest.mark.parametrize(
    ("env", "config", "own"),
    [
        ({"DEEPSEEK_API_KEY": "k"}, "", ""),
        ({"OPENAI_BASE_URL": "http://localhost"}, "", ""),
        ({}, f"ralph.{LOCAL}", ""),
        ({}, "", LOCAL),
    ],
)
def test_a_plan_takes_ralph_only_with_a_provider(paths, tmp_path, env, config, own):
    profiles = {"ralph": load_profiles(load_settings(paths))["ralph"]}
    home = {"HOME": str(tmp_path / "home")}
    with pytest.raises(TermdeckError, match="set an API key"):
        installed_agent(profiles, "", str(tmp_path), home)
    for path, text in {
        paths.config_file: config,
        tmp_path / "home/.ralph/config.toml": own,
    }.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert installed_agent(profiles, "", str(tmp_path), home | env).name == "ralph"
