import os

from termdeck.workspace.git import Git


def test_a_scan_gives_way_to_its_caller(tmp_path):
    with Git(tmp_path, low_priority=True).start("hash-object", "--stdin") as running:
        pid = running.process.pid
        assert os.getsid(pid) == pid
        assert os.getpriority(os.PRIO_PROCESS, pid) >= 10
