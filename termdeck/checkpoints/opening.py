"""Open a workspace's history, for one command or one look."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from termdeck.checkpoints.history import History
from termdeck.checkpoints.limits import Limits
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.paths import Paths
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS


@contextmanager
def history_at(paths: Paths, settings: CheckpointSettings, root: Path) -> Iterator[History]:
    with closing(open_database(paths.database, MIGRATIONS)) as database:
        yield History(database, paths, root, Limits.of(settings))
