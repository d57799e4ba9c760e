import logging

from django.urls import Resolver404, resolve


class HidePrivateAddresses(logging.Filter):
    """Log a request by its URL pattern, because the address itself may be somebody's private link."""

    def filter(self, record: logging.LogRecord) -> bool:
        request = getattr(record, "request", None)
        if record.name == "django.server":
            record.msg, record.args = "%s", (getattr(record, "status_code", "Request"),)
        elif request is not None and record.name.startswith("django."):
            try:
                route = "/" + resolve(request.path_info).route
            except Resolver404:
                route = "an unknown address"
            record.msg = "%s %s for %s"
            record.args = (request.method, getattr(record, "status_code", ""), route)
            if record.name == "django.security.DisallowedHost":
                record.msg += ": the host name is not that of JUNCTURE_PUBLIC_URL"
                record.exc_info = None
        return True
