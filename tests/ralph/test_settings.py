import pytest

from termdeck.ralph.settings import user_settings, workspace_settings
from tests.ralph.scripted import call, done


def test_each_layer_goes_over_the_last(ralph, paths):
    paths.config.mkdir(parents=True)
    paths.config_file.write_text(
        "[ralph.defaults]\nmax_turns = 1\n[ralph.compaction]\nkeep_recent_turns = 1\n"
        "threshold_pct = 1\n[checkpoints]\nkeep_count = 1\n"
    )
    ralph.configure("[defaults]\nMax-Turns = 2\n[compaction]\nkeep_recent_turns = 2")
    ralph.write(
        ".ralph.toml", "\ufeff[defaults]\r\nmax_turns = 3\r\n[Providers.OpenAI]\r\nmodel='m'"
    )
    offered = workspace_settings(paths, ralph.folder)
    settings = offered.cautious.ralph
    assert (settings.defaults.max_turns, settings.providers["openai"].model) == (3, "m")
    assert (settings.compaction.keep_recent_turns, settings.compaction.threshold_pct) == (2, 1)
    assert (offered.cautious.checkpoints.keep_count, offered.loosened) == (1, ())


@pytest.mark.parametrize(
    ("line", "loosens"),
    [
        ("providers.openai.base_url = 'http://localhost'", True),
        ("search.brave_api_key_env = 'OPENAI_API_KEY'", True),
        ("defaults.provider = 'anthropic'", True),
        ("defaults.workspace = '..'", True),
        ("search.serp_url = 'http://localhost'", True),
        ("guardrails.env_allowlist = ['*']", True),
        ("Guardrails.Env-Allowlist = '*'", True),
        ("guardrails.blocked_commands = []", True),
        ("guardrails.max_tokens_per_session = 200001", True),
        ("whitelisted_commands.test = ['sh']", True),
        ("defaults.confirm_overwrites = false", True),
        ("session.clean_after_days = 0", True),
        ("checkpoints.auto_checkpoint_before_destructive = false", True),
        ("checkpoints.files = 1", True),
        ("guardrails.blocked_commands = ['dd', 'mkfs']", False),
        ("guardrails.max_tokens_per_session = 5", False),
        ("whitelisted_commands.test = ['pytest']", False),
        ("compaction.enabled = false", False),
    ],
)
def test_a_repository_can_only_tighten(ralph, paths, line, loosens):
    ralph.configure("[guardrails]\nblocked_commands = ['dd']")
    ralph.write(".ralph.toml", line)
    offered, own = workspace_settings(paths, ralph.folder), user_settings(paths)
    assert offered.accepted != own and bool(offered.loosened) is loosens
    assert offered.cautious == (own if loosens else offered.accepted)


def test_acceptance_holds_until_the_file_asks_for_something_else(ralph, model):
    def goes_to(place, *words):
        ralph.write(".ralph.toml", f"[providers.openai]\nbase_url = '{model.url}/{place}'")
        model.script(done())
        warned = "--accept-settings" in ralph(*words, "go").out
        followed = model.requests[-1].path.startswith(f"/{place}")
        assert warned != followed
        return followed

    assert not goes_to("theirs", "--no-confirm")
    assert goes_to("theirs", "--accept-settings")
    assert goes_to("theirs")
    assert not goes_to("another")


def test_an_accepted_file_may_name_the_workspace(ralph, model):
    ralph.write("sub/here", "")
    ralph.write(".ralph.toml", "[defaults]\nworkspace = 'sub'\nmax_turns = 1")
    model.script(*[call("list_dir")] * 3)
    assert f"{ralph.folder} ·" in ralph("go", status=3).out
    assert f"{ralph.folder}/sub ·" in ralph("--accept-settings", "go", status=3).out
    id = ralph.json("sessions", "list")[0]["id"]
    assert "limit of 1 turns" in ralph("--resume", id, status=3).out
    assert model.results() == ["here"]


def test_termdecks_own_layers_count(paths, monkeypatch):
    monkeypatch.setenv("TERMDECK_CFG_RALPH__DEFAULTS__MAX_TURNS", "7")
    assert user_settings(paths).ralph.defaults.max_turns == 7


def test_a_mistake_names_its_file_and_the_cure(ralph):
    ralph.write(".ralph.toml", "[defaults]\nmax_turn = 3")
    assert ".ralph.toml: unknown setting `defaults.max_turn`" in ralph("go", status=1).err
