import textwrap

import pytest

from termdeck.watch.limits import is_limit, limit_ends_at

SPENT = "You’ve hit your usage limit. Purchase more credits or try again at 7:12 AM."


@pytest.mark.parametrize("width", range(20, 100, 3))
def test_a_limit_is_known_wherever_the_pane_breaks_it(width):
    wrapped = textwrap.fill(SPENT, width)
    assert is_limit(wrapped)
    assert limit_ends_at(wrapped, "UTC") == limit_ends_at(SPENT, "UTC") > 0


@pytest.mark.parametrize(
    "retry", ["Retrying in 32.0 seconds", "· Retrying in 34s", "[retrying in 2m 8s attempt #7]"]
)
def test_an_agents_own_next_try_is_no_reset(retry):
    assert limit_ends_at(f"litellm.RateLimitError: Too many requests {retry}", "UTC") is None
    assert limit_ends_at(f"{SPENT} {retry}", "UTC") == limit_ends_at(SPENT, "UTC")
