import pytest

from tests.evaluation.models import crossed, planted


@pytest.fixture(scope="session")
def questions():
    return crossed(easy=8, hard=8)


@pytest.fixture(scope="session")
def vectors():
    return planted({"easy": 0.3, "hard": 0.9})
