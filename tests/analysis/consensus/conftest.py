import pytest

from tests.analysis.consensus.studies import address
from tests.analysis.rhythm_runs.conftest import recordings, run  # noqa: F401 (fixtures)


@pytest.fixture
def computed(owner_client, run_jobs):
    """Opens a page of a study's results once they are up to date."""

    def open_page(study, name="dashboard", **query):
        owner_client.get(address(study, "progress"))
        run_jobs()
        response = owner_client.get(address(study, name, **query))
        assert response.status_code == 200
        return response

    return open_page
