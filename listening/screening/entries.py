"""The same person entering twice."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from listening.screening.flags import Check, Flag

NAMES_SHOWN = 3


def flag_shared_browsers(browsers: Mapping[str, str]) -> dict[str, Flag]:
    """`browsers` gives each listener's browser cookie, in any form; blank is unknown."""
    return {
        listener: Flag(
            Check.ENTERED_TWICE,
            f"Entered from the same browser as {names}, so may be one person taking part more than once.",
            first,
        )
        for listener, first, names in _find_sharers(browsers)
    }


def note_shared_networks(devices: Mapping[str, str]) -> dict[str, str]:
    """A remark and never a flag, for a class or a campus shares its address and often its make of browser."""
    return {
        listener: f"Has the same network address and make of browser as {names}, which is usual in a class "
        "or on a campus and proves nothing by itself."
        for listener, _, names in _find_sharers(devices)
    }


def _find_sharers(keys: Mapping[str, str]) -> Iterator[tuple[str, str, str]]:
    """Each listener who shares a key, the first of the others, and the others in words."""
    groups = defaultdict(list)
    for listener, key in keys.items():
        if key:
            groups[key].append(listener)
    for group in groups.values():
        for listener in group if len(group) > 1 else ():
            shown = [other for other in group[: NAMES_SHOWN + 1] if other != listener][:NAMES_SHOWN]
            more = len(group) - 1 - len(shown)
            yield listener, shown[0], ", ".join(shown) + (f" and {more} more" if more else "")
