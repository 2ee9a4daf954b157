import os
import subprocess
import sys

import psutil
import pytest

from termdeck.core.process_tree import ProcessTree, family_of
from tests.harness.waiting import until

FORKER = """
import os, sys
for _ in range(2):
    if os.fork():
        break
else:
    print(os.getppid(), os.getpid(), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def family():
    """Three processes, each the child of the one before."""
    ProcessTree()  # They are new to it.
    command = [sys.executable, "-Sc", FORKER]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as top:
        yield top.pid, *map(int, top.stdout.readline().split())


def pids(processes):
    return [one.pid for one in processes]


def test_the_nearest_come_first(family):
    top, middle, _ = family
    assert pids(family_of(top)) == list(family)
    assert pids(ProcessTree().children(top)) == [middle]
    assert pids(ProcessTree().descendants([top], spared=[middle])) == []
    group = os.getpgid(top)
    assert set(family) <= set(pids(ProcessTree().in_groups([group])[group]))


def test_an_orphan_leaves_the_family_before_its_parent_is_reaped(family):
    top, middle, last = family
    assert pids(family_of(top)) == list(family)
    psutil.Process(middle).kill()
    until(lambda: psutil.Process(last).ppid() != middle)
    assert pids(family_of(top)) == [top, middle]
    assert ProcessTree().children(middle) == []
