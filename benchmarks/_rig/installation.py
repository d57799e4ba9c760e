"""Juncture as its users run it: the `juncture` command in processes of its own, on its own data."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import requests

from benchmarks._rig.services import free_ports, wait_until

JUNCTURE = [sys.executable, "-m", "juncture"]


class Installation:
    """`environment` chooses PostgreSQL, Redis or S3, as for users. Leaving the context ends its processes."""

    def __init__(self, folder: Path, **environment: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        (self.port,) = free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("JUNCTURE_", "PG"))
        }
        unset = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "EMAIL_URL"], "")
        own = {"JUNCTURE_DATA": str(folder / "data"), "DJANGO_SETTINGS_MODULE": "juncture.settings"}
        self.environment = inherited | unset | own | environment
        self._processes: list[subprocess.Popen] = []

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text()

    def start(self, *command: object, **environment: str) -> subprocess.Popen:
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(
                [*map(str, command)],
                env=self.environment | environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self._processes.append(process)
        return process

    def serve(self, *options: str, program: list[str] = JUNCTURE, **environment: str) -> dict[str, str]:
        """Start the server. Returns the links that it prints, by their labels."""
        (self.folder / "log").touch()
        known = len(self.log)
        self.server = self.start(*program, "serve", "--port", self.port, *options, **environment)
        wait_until(
            lambda: "is running at" in self.log[known:] or self.server.poll() is not None, "the server"
        )
        if self.server.poll() is not None:
            raise RuntimeError(self.log)
        return dict(line.split(": ", 1) for line in self.log[known:].splitlines() if ": http" in line)

    def start_worker(self, *options: str, **environment: str) -> subprocess.Popen:
        return self.start(*JUNCTURE, "worker", *options, **environment)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        command = [*JUNCTURE, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def evaluate(self, code: str) -> Any:
        """Run Python in this installation's Django, and return the value that it gives to `result`."""
        script = f"import json, juncture.cli.site as s; s.open_site(); result = None\n{code}\nprint(json.dumps(result))"
        done = subprocess.run(
            [sys.executable, "-c", script], env=self.environment, capture_output=True, text=True
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return json.loads(done.stdout.splitlines()[-1])

    @contextmanager
    def meanwhile(self, code: str) -> Iterator[None]:
        """Have Python running in this installation's Django before the block starts, and wait for it after."""
        ready = self.folder / f"ready-{len(self._processes)}"
        prelude = f"import juncture.cli.site as s; s.open_site(); open({str(ready)!r}, 'w').close()\n"
        process = self.start(sys.executable, "-c", prelude + code)
        wait_until(ready.exists, "Django")
        yield
        if process.wait(timeout=300):
            raise RuntimeError(self.log)

    def api_token(self) -> str:
        imports = "from workspace import accounts, tokens\n"
        return self.evaluate(imports + "result = tokens.create_token(accounts.first_researcher(), 'rig')")

    @staticmethod
    def kill(process: subprocess.Popen) -> None:
        """End a process and all its children at once, with no chance to tidy up."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._processes:
            self.kill(process)


class ProjectClient:
    """A researcher's script, working on one project through the REST API."""

    def __init__(self, url: str, token: str, project_id: int = 1) -> None:
        self.url = f"{url}/api/projects/{project_id}/"
        self._headers = {"Authorization": f"Bearer {token}"}

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        return requests.request(method, self.url + path, headers=self._headers, timeout=120, **options)

    def get(self, path: str, **parameters: object) -> Any:
        response = self.request("GET", path, params=parameters)
        response.raise_for_status()
        return response.json()

    def post(self, path: str, **body: object) -> Any:
        response = self.request("POST", path, json=body)
        if not response.ok:
            raise requests.HTTPError(f"{response.status_code}: {response.text}")
        return response.json()

    def count_jobs(self, state: str) -> int:
        return self.get("jobs/", state=state, page_size=1)["count"]

    def wait_for_jobs(self, limit_s: float = 300) -> None:
        wait_until(
            lambda: not self.count_jobs("active"), "the jobs", requests.RequestException, limit_s=limit_s
        )
        if failed := self.get("jobs/", state="failed")["results"]:
            raise RuntimeError(f"Jobs failed: {failed}")
