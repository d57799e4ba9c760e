import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder of real speech, votes and files, which is not part of the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "speech").is_dir():
        pytest.skip("needs the reference data in ../shared")
    return folder


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("JUNCTURE_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skipped where every test must run: {report.longrepr}"
    return report
