"""Follow one process's memory and descriptors, and tell whether they stay flat."""

import time

MEMORY_SLACK_MB = 3
DESCRIPTOR_SLACK = 4
"""A plan's lanes and the clients hold a few, and come and go."""
_LEAST_SAMPLES = 8


class Gauge:
    def __init__(self, process):
        self._process = process
        self._samples = []

    def sample(self):
        self._samples.append((self._process.memory_info().rss / 2**20, self._process.num_fds()))
        time.sleep(0.5)

    def verdict(self):
        """The second quarter against the last, each at its lowest: the first is for warming up."""
        if len(self._samples) < _LEAST_SAMPLES:
            return "", ["too few samples; run for longer"]
        quarter = len(self._samples) // 4
        early, late = self._samples[quarter : 2 * quarter], self._samples[-quarter:]
        (memory, descriptors), (memory_after, descriptors_after) = (
            map(min, zip(*window, strict=True)) for window in (early, late)
        )
        problems = []
        if memory_after > memory + MEMORY_SLACK_MB:
            problems.append(f"memory grew by over {MEMORY_SLACK_MB} MB")
        if descriptors_after > descriptors + DESCRIPTOR_SLACK:
            problems.append(f"descriptors grew by over {DESCRIPTOR_SLACK}")
        figures = f"{memory:.1f} to {memory_after:.1f} MB"
        return f"{figures}, {descriptors} to {descriptors_after} descriptors", problems
