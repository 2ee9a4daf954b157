import asyncio
import time

from termdeck.core.timers import Alarm, move_on_after


async def rings(*settings):
    """Whether an alarm that is set in these ways, in turn, goes off at once."""
    rung = []
    alarm = Alarm(lambda: rung.append(alarm.is_set))
    for name, *arguments in settings:
        getattr(alarm, name)(*arguments)
    # The loop runs its timers in order, so the alarm's turn has come by the end of this.
    await asyncio.sleep(0.001)
    assert rung in ([], [False])
    return bool(rung)


def test_an_alarm_keeps_the_earlier_time_only_when_asked_to():
    later = time.monotonic() + 3600
    assert asyncio.run(rings(("within", 0), ("by", later)))
    assert asyncio.run(rings(("by", later), ("within", 0)))
    assert asyncio.run(rings(("after", 0), ("after", 0)))
    assert not asyncio.run(rings(("within", 0), ("at", later)))
    assert not asyncio.run(rings(("after", 0), ("cancel",)))


def test_a_block_that_runs_out_of_time_is_left_without_an_error():
    async def steps():
        async with move_on_after(0):
            await asyncio.Event().wait()
            return "finished"
        return "moved on"

    assert asyncio.run(steps()) == "moved on"
