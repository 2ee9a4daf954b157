"""Where the samples are. Each is a home folder, and what commands printed of it at the time."""

from pathlib import Path

HOME = Path("/tmp/termdeck-sample")
SAMPLES = Path(__file__).parents[1] / "data" / "releases"
