from contextlib import ExitStack, closing

import pytest

from termdeck.store.database import open_database


@pytest.fixture
def opened():
    """Opens a database, and closes it when the test ends."""
    with ExitStack() as cleanup:
        yield lambda path, migrations: cleanup.enter_context(
            closing(open_database(path, migrations))
        )
