from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponseBase
from django.middleware.gzip import GZipMiddleware

Handler = Callable[[HttpRequest], HttpResponseBase]


class TextCompressionMiddleware(GZipMiddleware):
    """Gzip for text alone: compressing audio would break its byte ranges."""

    def process_request(self, request: HttpRequest) -> None:
        # Gzip marks an ETag as weak, and WhiteNoise recognises only the tag that it gave.
        if "HTTP_IF_NONE_MATCH" in request.META:
            request.META["HTTP_IF_NONE_MATCH"] = request.META["HTTP_IF_NONE_MATCH"].removeprefix("W/")

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        is_text = response.get("Content-Type", "").startswith(("text/", "application/json", "image/svg"))
        return (
            super().process_response(request, response)
            if is_text and response.status_code != 206
            else response
        )


def refuse_null_characters(get_response: Handler) -> Handler:
    """PostgreSQL cannot even search for a null character, so an address with one is the client's error."""

    def check(request: HttpRequest) -> HttpResponseBase:
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            raise BadRequest("The address holds a null character.")
        return get_response(request)

    return check
