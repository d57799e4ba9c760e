import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from juncture.cli import main

pytestmark = pytest.mark.processes


def test_the_compose_file_is_valid_and_holds_no_secret():
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose on the PATH")
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    printed = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, check=True).stdout
    services = json.loads(printed)["services"]
    assert set(services) == {"web", "worker", "postgres", "redis"}
    for service in services.values():
        assert service["healthcheck"]["test"]
        assert not [
            name for name in service.get("environment", {}) if name.endswith(("PASSWORD", "SECRET_KEY"))
        ]
        assert {port["host_ip"] for port in service.get("ports", [])} <= {"127.0.0.1"}
    for command in (
        services["web"]["command"],
        services["worker"]["command"],
        services["worker"]["healthcheck"]["test"][1:],
    ):
        _, name, *options = command
        assert main.get_command(None, name).make_context(name, options).params
