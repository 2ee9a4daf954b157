"""Property tests are quick and the same each time; `make fuzz` runs more cases, from a new seed."""

import os

import pytest

FUZZ_SEED = int(os.environ.get("FUZZ_SEED", "0"))
FUZZ_SCALE = int(os.environ.get("FUZZ_SCALE", "1"))


def examples(quick):
    """How many cases to try, where `make test` tries `quick`."""
    return quick * FUZZ_SCALE


def seeds(quick):
    """The seeds for a test that makes its own cases."""
    return range(FUZZ_SEED, FUZZ_SEED + examples(quick))


def seeded_cases(quick):
    """Mark a test that takes a `seed`, for `make test` and `make fuzz` alike."""
    return lambda test: pytest.mark.fuzz(pytest.mark.parametrize("seed", seeds(quick))(test))
