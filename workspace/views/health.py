"""The health endpoint, for Docker and for monitoring."""

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from workspace.access import public_view
from workspace.jobs.broker import due_jobs, is_redis_up


@public_view
@never_cache
def report_health(request: HttpRequest) -> JsonResponse:
    """503 only without the database: listeners can answer while Redis is down."""
    try:
        waiting_since = due_jobs().values_list("due_at", flat=True).first()
    except DatabaseError:
        return JsonResponse({"database": "down"}, status=503)
    wait_s = round((timezone.now() - waiting_since).total_seconds()) if waiting_since else 0
    redis = ("ok" if is_redis_up() else "down") if settings.REDIS_URL else "unused"
    return JsonResponse({"database": "ok", "redis": redis, "longest_job_wait_s": wait_s})
