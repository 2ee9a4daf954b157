import pytest

from termdeck.ui.held_key import HeldKey


@pytest.fixture
def press(mocker):
    """Presses a key after so many seconds, and tells whether it counts. The first `y` is spent."""
    clock = mocker.patch("termdeck.ui.held_key.time")
    clock.monotonic.return_value = 100.0
    held = HeldKey()
    held.is_repeat("y")
    held.spend(0.4)

    def press(name, after):
        clock.monotonic.return_value += after
        return not held.is_repeat(name)

    return press


@pytest.mark.parametrize("delay", [0.05, 0.25, 0.5, 0.66])
def test_a_key_counts_once_however_long_it_is_held(press, delay):
    assert not any([press("y", delay), *(press("y", 0.04) for _ in range(500))])
    assert press("y", 0.5)


def test_it_counts_again_after_a_pause(press):
    assert press("y", 0.9)
    assert press("y", 0.04)


def test_it_counts_again_after_another_key(press):
    assert press("down", 0.1)
    assert press("y", 0.1)
