import json
import os

import pytest

from termdeck.config.sections.containers import ContainerSettings
from termdeck.deck.containers.engine import find_engine

OURS = ("--user", f"{os.getuid()}:{os.getgid()}")


@pytest.mark.parametrize(
    ("info", "as_user"),
    [
        ({"host": {"security": {"rootless": True}}}, ("--userns=keep-id",)),
        ({"host": {"security": {"rootless": False}}}, OURS),
        ({"SecurityOptions": ["name=seccomp,profile=builtin", "name=rootless"]}, ("--user", "0:0")),
        ({"SecurityOptions": None}, OURS),
        ("no answer", OURS),
    ],
)
def test_what_the_engine_says_counts_and_not_its_name(engine, info, as_user):
    (engine.folder / "docker.info").write_text(f"Emulate Docker CLI\n{json.dumps(info)}")
    assert find_engine(ContainerSettings(), os.environ).as_user == as_user
