import os
import time

# Four real agents that start at once on two cores can each take most of a minute.
PATIENCE = 90 if "MOCK_MODEL_URL" in os.environ else 40


def until(condition, describe=lambda: "", timeout=PATIENCE):
    """Poll until `condition()` is truthy, and return that value."""
    deadline = time.monotonic() + timeout
    pause = 0.005
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {timeout} s\n{describe()}"
        time.sleep(pause)
        pause = min(0.1, pause * 1.5)
    return value
