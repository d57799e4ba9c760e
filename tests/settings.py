"""The product's settings on a temporary data folder. JUNCTURE_TEST_DATABASE_URL runs the tests on PostgreSQL."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="juncture-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
# Tests, and the commands that they start, must never reach a real installation named in the environment.
for _name in ("JUNCTURE_PUBLIC_URL", "JUNCTURE_S3_BUCKET", "REDIS_URL", "EMAIL_URL"):
    os.environ.pop(_name, None)
os.environ.update(JUNCTURE_DATA=_folder, DATABASE_URL=os.environ.get("JUNCTURE_TEST_DATABASE_URL", ""))
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from juncture.settings import *  # noqa: E402, F403
from juncture.settings import DATABASES  # noqa: E402

del os.environ["DATABASE_URL"]

_database = DATABASES["default"]
_database["CONN_MAX_AGE"] = 0
if _database["ENGINE"].endswith("sqlite3"):
    # A file, so that a live server's threads each have their own connection.
    _database["TEST"] = {"NAME": f"{_folder}/test.sqlite3"}
    _database["OPTIONS"]["init_command"] = "PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF"
else:
    _database["TEST"] = {"NAME": f"juncture_test_{os.getpid()}"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
