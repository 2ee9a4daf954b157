"""What a container's processes use. From outside, only the engine's client can be seen."""

import asyncio
import os
import re
from contextlib import suppress
from subprocess import DEVNULL, PIPE

from termdeck.deck.deck import Deck
from termdeck.deck.environment import SESSION_VARIABLE, Environments
from termdeck.deck.session import Session

# The engine's own figures and limits need cgroups, which a rootless one may lack, and its pids may
# be those of a virtual machine. This needs only the image's shell.
_SCRIPT = """for p in /proc/[0-9]*; do
  read -r stat < $p/stat && echo "stat ${stat##*) }"
  while read -r name kb unit; do [ "$name" = VmRSS: ] && echo "rss $kb"; done < $p/status
done; true"""
_TICKS = 100
_PATIENCE_SECONDS = 10


async def container_load(deck: Deck, session: Session) -> tuple[int, float] | None:
    """Its bytes of memory, and its seconds of CPU so far. None unless it is running."""
    if not session.record.container_removal:
        return None
    program, *_, name = session.record.container_removal
    env = deck.part(Environments).of(session.record, os.environ)
    env.pop(SESSION_VARIABLE, None)
    command = [program, "exec", name, "/bin/sh", "-c", _SCRIPT]
    engine = await asyncio.create_subprocess_exec(
        *command, env=env, stdin=DEVNULL, stdout=PIPE, stderr=DEVNULL
    )
    try:
        printed, _ = await asyncio.wait_for(engine.communicate(), _PATIENCE_SECONDS)
    except TimeoutError:
        return None
    finally:
        with suppress(ProcessLookupError):
            engine.kill()
    if engine.returncode:
        return None
    kilobytes = sum(map(int, re.findall(rb"(?m)^rss (\d+)$", printed)))
    # Its own user and system time, and those of the children that it has reaped.
    times = re.findall(rb"(?m)^stat (?:\S+ ){11}(\d+) (\d+) (\d+) (\d+) ", printed)
    return kilobytes << 10, sum(int(ticks) for four in times for ticks in four) / _TICKS
