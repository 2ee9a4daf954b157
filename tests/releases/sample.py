"""Where the samples are. Each is a home folder, and what commands printed of it at the time."""

from pathlib import Path

from tests.harness.agents import write_fake
from tests.harness.product import PROGRAM

HOME = Path("/tmp/termdeck-sample")
LAB = HOME / "lab"
"""The home folder of a linked machine."""
SAMPLES = Path(__file__).parents[1] / "data" / "releases"
# These tell of the moment at which a command runs, or confirm the very next command.
PASSING = {"age", "taken", "code"}


def as_then(now, then):
    """`now` without the fields that were added since."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {k: v if k in PASSING else as_then(now.get(k, ...), v) for k, v in then.items()}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_then(*pair) for pair in zip(now, then, strict=True)]
    return now


def write_programs(termdeck):
    """The samples name these but do not hold them, since they have this machine's paths."""
    fake = write_fake(termdeck)
    link = fake.with_name("termdeck")
    link.symlink_to(PROGRAM)
    return fake, link


def open_readme(termdeck):
    """A deck that shows the uncommitted changes, from the README on."""
    termdeck.call("focus", session="build")
    deck = termdeck.attach()
    deck.prefix("g")
    deck.see("M README")
    deck.press("enter")
    deck.see("Changes in", "and more")
    return deck
