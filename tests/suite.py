"""Settings of every test. A plugin, since a conftest here would not reach the source's doctests."""

import os

# The suite runs one process per core, so BLAS threads would only fight each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import numpy as np  # noqa: E402
import pytest  # noqa: E402
from hypothesis import settings  # noqa: E402

import explorer  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def imports_of_the_examples(doctest_namespace):
    doctest_namespace.update(explorer=explorer, np=np)
