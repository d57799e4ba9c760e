"""Tags and filters that every template can use without loading them."""

import math
from typing import Any

from django import template

from workspace.models import Job

register = template.Library()


@register.inclusion_tag("partials/job_status.html", takes_context=True)
def job_status(context: template.Context, job: Job | None, quiet: bool = False) -> dict[str, Any]:
    """A live progress bar, or the reason for a failure.

    When the job is done the page reloads or, if `quiet`, the event `job-done` reaches the body instead.
    """
    return {"job": job, "is_quiet": quiet, "can_edit": context.get("can_edit")}


@register.inclusion_tag("partials/chart.html")
def chart(figure: dict[str, Any], name: str, description: str) -> dict[str, Any]:
    """Draw a Plotly figure, `{"data": [...], "layout": {...}}`; static/charts.js explains its colours.

    `name` names the downloaded files, and `description` says in a sentence what the chart shows.
    """
    return {"figure": figure, "name": name, "description": description}


@register.filter
def decimals(value: float | None, places: int = 2) -> str:
    """A figure to so many places, or a dash where it is undefined."""
    if not isinstance(value, int | float) or math.isnan(value):
        return "–"
    return f"{value:z,.{places}f}".replace("-", "−")


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return f"{share:z.{places}%}" if isinstance(share, int | float) and not math.isnan(share) else "–"


@register.filter
def duration(length_s: float | None) -> str:
    if not isinstance(length_s, int | float):
        return "–"
    if length_s < 59.95:
        return f"{length_s:.1f} s"
    minutes, seconds = divmod(round(length_s), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
