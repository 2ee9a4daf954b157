"""The link to the other machine fails in each way that a real one does."""

import collections
import os
import signal
import time
from contextlib import contextmanager, suppress

from tests.bench.soak.load import kill_all
from tests.harness.waiting import until

_RETURN_SECONDS = 180


def _cut(stage, chance):
    stage.lab.unplug()
    time.sleep(chance.uniform(0, 8))
    stage.lab.plug_in()


def _stall(stage, chance):
    """Shorter than the time after which a silent link is given up."""
    with _frozen(stage):
        time.sleep(chance.uniform(1, 10))


def _fall_silent(stage, chance):
    """The server has to notice, and make another link."""
    with _frozen(stage) as old:
        until(lambda: stage.cable() != old, lambda: "no new link", timeout=_RETURN_SECONDS)


def _kill_far_server(stage, chance):
    kill_all(stage.there.servers())


@contextmanager
def _frozen(stage):
    """By the end, another process may carry the link, so `OtherMachine.thaw` would not do."""
    cable = stage.cable()
    with suppress(ProcessLookupError):
        os.kill(cable, signal.SIGSTOP)
    yield cable
    with suppress(ProcessLookupError):
        os.kill(cable, signal.SIGCONT)


_WAYS = {"cut": _cut, "stalled": _stall, "silent": _fall_silent, "killed": _kill_far_server}


def drop_link(stage, chance, kills_until):
    """After `kills_until`, the far server is spared, so that a leak in it can show."""
    time.sleep(chance.uniform(2, 15))
    spared = time.monotonic() > kills_until
    way = chance.choice([one for one in _WAYS if not (spared and one == "killed")])
    _WAYS[way](stage, chance)
    until(
        lambda: stage.call("machine list")[0]["state"] == "up" or time.sleep(0.4),
        lambda: f"the link was {way}, and stays {stage.call('machine list')}",
        timeout=_RETURN_SECONDS,
    )
    stage.outages.append(way)


def mirrors(stage):
    """What the deck's own machine knows of the other's sessions is what that one knows."""
    fields = ("name", "pid", "state")
    known = {one["id"]: one for one in stage.call("ls") if one["machine"]}
    true = {f"lab/{one['id']}": one for one in stage.lab.call("ls")}
    problems = [f"{id} is known on one side only" for id in known.keys() ^ true.keys()]
    problems += [
        f"{id} has the {field} {known[id][field]!r} here, and {true[id][field]!r} there"
        for id in known.keys() & true.keys()
        for field in fields
        if known[id][field] != true[id][field]
    ]
    counts = collections.Counter(stage.outages)
    return ", ".join(f"{counts[way]} {way}" for way in _WAYS), problems
