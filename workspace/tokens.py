"""Revocable tokens for the REST API."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.utils import timezone
from rest_framework import authentication, exceptions

from workspace.models import ApiToken


def hash_secret(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str) -> str:
    """Returns the secret, which cannot be shown again."""
    secret = secrets.token_urlsafe(32)
    ApiToken.objects.create(user=user, name=name, secret_sha256=hash_secret(secret))
    return secret


class TokenAuthentication(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, ApiToken]:
        tokens = ApiToken.objects.filter(secret_sha256=hash_secret(key), user__is_active=True)
        token = tokens.select_related("user").first()
        if token is None:
            raise exceptions.AuthenticationFailed("This token is wrong or has been revoked.")
        if token.last_used_on != timezone.localdate():
            tokens.update(last_used_on=timezone.localdate())
        return token.user, token
