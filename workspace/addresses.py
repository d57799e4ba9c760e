"""Addresses: the server's own, and a visitor's in a form that cannot be traced back."""

from ipaddress import IPv6Address

from django.conf import settings
from django.http import HttpRequest
from django.utils.crypto import salted_hmac


def public_link(request: HttpRequest, path: str) -> str:
    """The address to give other people, whichever name the researcher reached the server by."""
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def address_key(request: HttpRequest, scope: str = "") -> str:
    """A keyed hash of the visitor's IP address, as 32 hex digits. Scopes cannot be matched with each other."""
    address = request.META.get("REMOTE_ADDR", "")
    if settings.BEHIND_PROXY:
        # Only the last entry is our proxy's word; the visitor can write the others.
        address = request.headers.get("X-Forwarded-For", address).rpartition(",")[2].strip()
    return salted_hmac(f"address {scope}", address, algorithm="sha256").hexdigest()[:32]


def pseudonymous_address(request: HttpRequest) -> str:
    """`address_key` in the shape of an IP address, which is what django-axes stores."""
    return str(IPv6Address(int(address_key(request, "sign-in"), 16)))
