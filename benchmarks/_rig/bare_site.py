"""`juncture serve`, with one more address: /bare/, a Django view that inserts one row, behind no middleware."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from django.core.handlers.wsgi import WSGIHandler
from django.http import HttpRequest, HttpResponse
from django.test import override_settings
from django.urls import path

from juncture.cli import main
from juncture.cli.site import open_site

open_site(migrate=False)


def insert_row(request: HttpRequest) -> HttpResponse:
    from workspace.models import LogEntry

    LogEntry.objects.create(project_id=1, text=request.body.decode())
    return HttpResponse(status=201)


urlpatterns = [path("bare/", insert_row)]


class _BareHandler(WSGIHandler):
    def resolve_request(self, request: Any) -> Any:
        request.urlconf = __name__
        return super().resolve_request(request)


_site = WSGIHandler()
with override_settings(MIDDLEWARE=[]):
    _bare = _BareHandler()


def application(environ: dict[str, Any], start_response: Callable[..., Any]) -> Iterable[bytes]:
    return (_bare if environ["PATH_INFO"] == "/bare/" else _site)(environ, start_response)


if __name__ == "__main__":
    with override_settings(WSGI_APPLICATION="benchmarks._rig.bare_site.application"):
        main(sys.argv[1:])
