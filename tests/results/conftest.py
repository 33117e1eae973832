import pytest
from results import worked

from egolake.results.cohort import Cohort


@pytest.fixture(scope="session")
def worked_lake(tmp_path_factory):
    """Shared: tests leave its tables as they are."""
    return worked.build(tmp_path_factory.mktemp("worked") / "lake")


@pytest.fixture(scope="session")
def cohort(worked_lake):
    """Fails where a query would need Spark."""
    return Cohort(worked_lake, engine="local")
