"""Open a workspace's history, for one command or one look."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.paths import Paths
from termdeck.store.database import open_database
from termdeck.store.migrations import MIGRATIONS


@contextmanager
def history_at(
    paths: Paths, settings: CheckpointSettings, root: Path
) -> Iterator[CheckpointHistory]:
    with closing(open_database(paths.database, MIGRATIONS)) as database:
        yield CheckpointHistory(database, paths, root, CheckpointLimits.of(settings))
