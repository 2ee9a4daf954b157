import pytest

from tests.agents.logs.homes import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)
