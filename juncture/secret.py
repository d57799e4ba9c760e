"""The secret key, made once for each data folder."""

import os
import secrets
from contextlib import suppress
from pathlib import Path


def read_secret_key(path: Path) -> str:
    with (
        suppress(FileExistsError),
        os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file,
    ):
        file.write(secrets.token_urlsafe(50))
    return path.read_text().strip()
