"""Writing a folder of TextGrids without harming anybody's annotations."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from workspace.errors import InputError


def _locate(out: Path, name: str) -> Path:
    path = out / f"{name}.TextGrid"
    if not path.resolve().is_relative_to(out.resolve()):
        raise InputError(f'"{name}" cannot name a file inside {out}. Rename it.')
    return path


def refuse_to_overwrite(out: Path, names: Iterable[str], own_tiers: Sequence[str]) -> None:
    """An earlier run's TextGrid may be replaced, but one with other tiers is somebody's work."""
    from corpus.formats.textgrid import read_textgrid

    for path in (_locate(out, name) for name in names):
        if not path.exists():
            continue
        try:
            tiers = read_textgrid(path.read_bytes(), str(path))
        except InputError:
            tiers = []
        if [tier.name for tier in tiers] != list(own_tiers):
            raise InputError(
                f"{path} holds other annotations and would be overwritten. Choose another --out."
            )


def save_textgrid(out: Path, name: str, content: bytes) -> None:
    path = _locate(out, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
