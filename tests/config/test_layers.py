import json
import os

import psutil
import pytest

from termdeck.commands.context import Context
from termdeck.commands.handlers import config
from termdeck.commands.handlers.projects import init
from termdeck.config.schema import ConfigError
from termdeck.core.paths import private_folder
from tests.harness.product import PROGRAM


@pytest.fixture
def context(paths, tmp_path):
    private_folder(paths.config)
    (tmp_path / "shop").mkdir()
    return lambda **env: Context(paths, str(tmp_path / "shop"), env)


def shown(context, key):
    (row,) = config.config_show(context, key, False)
    return row["value"], row["source"]


def test_each_layer_overrides_those_below(context, paths, tmp_path):
    key, env = "sidebar.width", {}
    assert shown(context(), key) == (0, "default")
    config.config_set(context(), key, "1", stored=True)
    assert shown(context(), key) == (1, "database")
    paths.config_file.write_text("[Sidebar]\nwidth = 2\nHide-Below = 50")
    assert shown(context(), key) == (2, str(paths.config_file))
    for width, name in enumerate(("TERMDECK_CONFIG_FILE", "TERMDECK_USER_CONFIG_FILE"), 3):
        (tmp_path / name).write_text(f"sidebar.width = {width}")
        env[name] = str(tmp_path / name)
        assert shown(context(**env), key) == (width, env[name])
    env["TERMDECK_CFG_SIDEBAR_WIDTH"] = "5"
    assert shown(context(**env), key) == (5, "TERMDECK_CFG_SIDEBAR_WIDTH")
    env["TERMDECK_SET"] = json.dumps([f"{key}=6"])
    assert shown(context(**env), key) == (6, "--set")
    assert shown(context(**env), "sidebar.hide_below") == (50, str(paths.config_file))


def test_the_merged_result_is_judged_and_every_problem_named(context, paths):
    paths.config_file.write_text(
        "them = 1\n[sidebar]\nwidth = 'wide'\nshow = 2\n[[policy.rules]]\nagent = 'a'\n"
        "[keys.deck]\nzom = 'z'\n[projects.shop]\nmax_cost = -1"
    )
    env = {"TERMDECK_CFG_SIDEBAR__WIDTH": "9", "TERMDECK_CFG_NOTIFICATIONS_BELL": "loud"}
    with pytest.raises(ConfigError) as raised:
        config.config_check(context(**env))
    blamed = {line.split("`")[1]: line.partition(": ")[0] for line in raised.value.lines}
    in_file = ("them", "sidebar.show", "policy.rules[1].decision", "keys.deck.zom")
    assert blamed == dict.fromkeys([*in_file, "projects.shop.max_cost"], str(paths.config_file)) | {
        "notifications.bell": "TERMDECK_CFG_NOTIFICATIONS_BELL"
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_set_keeps_comments_links_and_the_way_it_was_saved(context, paths, tmp_path, encoding):
    text = "# mine\r\n[Sidebar]\r\nWidth = 30  # wide\r\nshow = 7\r\n"
    (real := tmp_path / "dotfile").write_bytes(text.encode(encoding))
    paths.config_file.symlink_to(real)
    for key, value in (("sidebar.width", "101"), ("sidebar.widht", "1"), ("theme.x", "1")):
        with pytest.raises(ConfigError, match="nothing was changed"):
            config.config_set(context(), key, value, False)
    config.config_set(context(), "sidebar.width", "40", False)
    config.config_set(context(), "sidebar.show", "no", False)
    assert real.read_bytes() == text.replace("30", "40").replace("7", "false").encode(encoding)
    config.config_set(context(), "shell", "123", False)
    assert config.config_get(context(), "shell") == "123"


def test_a_projects_table_overrides_stored_settings_until_pruned(context, paths, tmp_path):
    paths.config_file.write_text(
        '# top\n[projects.shop]\n# why\ncheck = "file"  # mine\nmax_cost = 5\nsetup = "kept"\n'
    )
    result = init(context(), None, None, None, ["stored"], None, None, None, 5.0, None, False)
    assert result["overridden"] == [
        f'{paths.config_file}: projects.shop.check = "file" overrides the stored ["stored"]'
    ]
    assert shown(context(), "project.check") == (["file"], str(paths.config_file))
    (own := tmp_path / "own.toml").write_text('check = ["own"]')
    with_file = context(TERMDECK_PROJECT_CONFIG_FILE=str(own))
    assert shown(with_file, "project.check") == (["own"], str(own))
    assert (
        init(context(), None, None, None, [], None, None, None, 0.0, None, False)["max_cost"]
        is None
    )
    config.config_prune(context())
    assert shown(context(), "project.check") == (["stored"], "database")
    left = paths.config_file.read_text()
    assert all(part in left for part in ("# top", "# why", "# mine", "kept", "max_cost"))


@pytest.mark.slow
@pytest.mark.cold
def test_the_command_line(termdeck, tmp_path):
    (file := tmp_path / "p.toml").write_text('max_cost = 3\ncheck = "true"')
    (termdeck.folder / "go.mod").write_text("")
    wizard = termdeck.console([PROGRAM, "init"])
    for question, answer in (
        ("agent", "codex"),
        ("[go test ./...]", ""),
        ("Setup", ""),
        ("cap", "x"),
        ("number", "$9"),
    ):
        wizard.see(question)
        wizard.type(answer + "\r")
    assert wizard.exit_status() == 0
    stored = {"default_agent": "codex", "check": ["go test ./..."], "max_cost": 9}
    assert termdeck.json("project", "list")[0]["settings"] == stored
    termdeck.run("--project-config-file", file, "init")
    assert termdeck.json("project", "list")[0]["settings"] == stored | {
        "check": ["true"],
        "max_cost": 3,
    }
    assert os.listdir(termdeck.folder) == ["go.mod"]

    session = termdeck.run("--project-config-file", file, "new", "--", "env").stdout.strip()
    termdeck.await_state(session, "exited")
    assert "TERMDECK_PROJECT_CONFIG_FILE" in termdeck.screen(session, scrollback=True)
    server = psutil.Process(termdeck.call("server status")["pid"])
    assert "TERMDECK_PROJECT_CONFIG_FILE" not in server.environ()

    overriding = ("--set", "theme=paper", "--set", "shell=/bin/sh")
    told = termdeck.run(*overriding, "rename", session, "named").stderr
    assert ("keeps its own `theme`;" in told, "shell" in told) == (True, False)
    termdeck.attach(*overriding).see("keeps its own `theme`")

    ascii_only = {"PYTHONIOENCODING": "ascii"}
    assert (
        termdeck.run("config", "get", "shell", "--set", "shell=店", env=ascii_only).stdout == "?\n"
    )
    assert "no file" in termdeck.run("-C", "absent.toml", "ls", status=1).stderr
    failed = termdeck.run("config", "edit", env={"VISUAL": "cp " + str(file)}, status=1)
    assert len(failed.stderr.splitlines()) == 2
