import driving
import pytest


@pytest.fixture(scope="module")
def browser():
    with driving.browsing() as browser:
        yield browser
