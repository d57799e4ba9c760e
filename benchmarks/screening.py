"""How many simulated cheats the checks from votes catch, and how many sound listeners they accuse.

Each round adds cheats of every kind (see `add_cheats`) to a panel and screens it. A cheat is caught if it
has any flag. A copier's source is flagged with it by design, so it counts as neither sound nor cheat.
Simulated panels are drawn afresh in each round. Real panels are the long tables in the folder that
JUNCTURE_PANELS names, if it is set. The headline is the share of careless cheats caught in the real panels
and the simulated ones of 40 and 103 together.
"""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from analysis.votes import read_votes
from listening.matrix import VoteMatrix
from listening.screening import screen_votes
from listening.screening.cheats import CARELESS_KINDS, CHEAT_KINDS, add_cheats
from listening.screening.simulation import simulate_panel

ROUNDS = 40
# Apart from the seeds of the tests, which were in use while the checks were being designed.
FIRST_SEED = 10_000
# Published with a column that is partly shifted by five rows.
FAULTY = {"en_boundary_3": ["L021"]}

MakePanel = Callable[[int], VoteMatrix]


def count_outcomes(
    make_panel: MakePanel, seeds: Iterable[int], of_each_kind: int = 1, faulty: Collection[str] = ()
) -> tuple[Counter[str], Counter[str]]:
    """How many listeners were flagged, and how many there were, by kind of cheat and for "sound"."""
    flagged: Counter[str] = Counter()
    present: Counter[str] = Counter()
    for seed in seeds:
        panel = make_panel(seed)
        matrix, cheats = add_cheats(panel, CHEAT_KINDS * of_each_kind, seed)
        set_aside = {cheat.source for cheat in cheats} | set(faulty)
        kinds = {name: "sound" for name in panel.listeners if name not in set_aside}
        kinds |= {cheat.listener: cheat.kind for cheat in cheats}
        present.update(kinds.values())
        flagged.update(kinds[name] for name in screen_votes(matrix).flags if name in kinds)
    return flagged, present


def share_flagged(flagged: Counter[str], present: Counter[str], *kinds: str) -> float:
    return sum(flagged[kind] for kind in kinds) / sum(present[kind] for kind in kinds)


def run() -> dict[str, Any]:
    folder = os.environ.get("JUNCTURE_PANELS")
    paths = sorted(Path(folder).glob("*.csv")) if folder else []
    real = {path.stem: read_votes(path).panel.matrix for path in paths}
    main = {name: _repeat(matrix) for name, matrix in real.items()}
    main |= {f"{listeners} simulated": _simulate(listeners) for listeners in (40, 103)}
    hard = {"5 simulated": _simulate(5)}
    hard |= {f"103 simulated, {each} items each": _simulate(103, each) for each in (30, 20, 10, 5)}

    figures: dict[str, Any] = {}
    all_flagged: Counter[str] = Counter()
    all_present: Counter[str] = Counter()
    for name, make_panel in (main | hard).items():
        flagged, present = Counter[str](), Counter[str]()
        for of_each_kind in (1, 3):
            first = FIRST_SEED * of_each_kind
            seeds = range(first, first + ROUNDS // 2)
            new_flagged, new_present = count_outcomes(make_panel, seeds, of_each_kind, FAULTY.get(name, ()))
            flagged, present = flagged + new_flagged, present + new_present
        figures[name] = _describe(flagged, present)
        if name in main:
            all_flagged, all_present = all_flagged + flagged, all_present + present
    return {
        "headline": share_flagged(all_flagged, all_present, *CARELESS_KINDS),
        "together": _describe(all_flagged, all_present),
        **figures,
        "flagged without cheats": {name: list(screen_votes(matrix).flags) for name, matrix in real.items()},
        "seconds": {"103 x 1,063": _time(103, 100), "1,000 x 10,000": _time(1000, 941)},
    }


def _repeat(matrix: VoteMatrix) -> MakePanel:
    return lambda seed: matrix


def _simulate(listeners: int, items_each: int | None = None) -> MakePanel:
    return lambda seed: simulate_panel(listeners, seed=seed, items_each=items_each).matrix


def _describe(flagged: Counter[str], present: Counter[str]) -> dict[str, str]:
    groups = {"careless": CARELESS_KINDS, "copiers": ("copier",), "sound": ("sound",)}
    return {
        group: f"{sum(flagged[kind] for kind in kinds)} of {sum(present[kind] for kind in kinds)}"
        for group, kinds in groups.items()
    }


def _time(listeners: int, items: int) -> float:
    matrix, _ = add_cheats(simulate_panel(listeners - len(CHEAT_KINDS), items).matrix, CHEAT_KINDS)
    started_s = time.process_time()
    screen_votes(matrix)
    return round(time.process_time() - started_s, 3)
