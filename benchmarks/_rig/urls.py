"""Every URL of the site, for walking through them all."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from django.urls import URLResolver, get_resolver


def list_access_rules(resolver: URLResolver | None = None, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each route with its view's `access_rule`, or None if it has none."""
    for pattern in (resolver or get_resolver()).url_patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from list_access_rules(pattern, route)
        else:
            api_rule = getattr(getattr(pattern.callback, "cls", None), "access_rule", None)
            yield route, getattr(pattern.callback, "access_rule", api_rule)


def fill_route(route: str, values: Mapping[str, object]) -> str:
    return "/" + re.sub(r"<\w+:(\w+)>", lambda parameter: str(values[parameter[1]]), route)
