import os

import pytest

from termdeck.admin.doctor.keychain import check_keychain

OVER_SSH = {"SSH_CONNECTION": "127.0.0.1 50000 127.0.0.1 22"}


@pytest.mark.cold
@pytest.mark.parametrize(("started_with", "status"), [(OVER_SSH, "warn"), ({}, "ok")])
def test_what_counts_is_how_the_keeper_began(termdeck, tmp_path, monkeypatch, started_with, status):
    def statuses(env):
        return [one.status for one in check_keychain(termdeck.paths, env)]

    for name in ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY"):
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "security").touch(mode=0o755)
    mac = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert (statuses(mac), statuses(mac | OVER_SSH)) == ([], ["note"])
    termdeck.run("new", env=started_with)
    assert statuses(mac) == statuses(mac | OVER_SSH) == [status]
    assert statuses({"PATH": str(termdeck.folder)}) == []
