import asyncio
import os
from functools import partial

import pytest

from termdeck.core.child_process import run_in_child
from termdeck.core.errors import TermdeckError


def test_it_runs_elsewhere_and_at_a_lower_priority():
    assert asyncio.run(run_in_child(os.getpid)) != os.getpid()
    assert asyncio.run(run_in_child(partial(os.nice, 0))) == min(19, os.nice(0) + 10)


def test_a_process_that_dies_is_an_error():
    with pytest.raises(TermdeckError, match="status 9"):
        asyncio.run(run_in_child(partial(os._exit, 9)))
