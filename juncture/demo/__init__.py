"""The project that `juncture serve --demo` adds: a synthetic voice, heard by simulated listeners."""

from pathlib import Path

CORPUS = Path(__file__).parent / "corpus"
