import hashlib
import json


def digest(*parts: object) -> str:
    """A fingerprint of a result's input. It ignores the order of keys, which PostgreSQL does not keep."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()
