import pytest

from tests.server.http.calling import Client


@pytest.fixture
def connect(termdeck, monkeypatch):
    """Turns the API on, at a free port of loopback, unless it is given a URL."""
    monkeypatch.chdir(termdeck.folder)
    clients = []

    def client(url=None):
        clients.append(Client(termdeck, url))
        return clients[-1]

    yield client
    for one in clients:
        one.close()


@pytest.fixture
def api(connect):
    return connect()
