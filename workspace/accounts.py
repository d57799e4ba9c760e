"""Researchers' accounts, and the secret links that lead to one. There is never a default password."""

import secrets
from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.db import transaction
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from workspace.errors import InputError
from workspace.models import AccessLink, Membership, Project, Role
from workspace.projects import record_action
from workspace.tokens import hash_secret

Purpose = AccessLink.Purpose
_LIFETIMES = {
    Purpose.FIRST_ACCOUNT: timedelta(days=7),
    Purpose.SIGN_IN: timedelta(hours=12),
    Purpose.INVITATION: timedelta(days=14),
}


def find_user(email: str) -> User | None:
    return User.objects.filter(Q(username__iexact=email) | Q(email__iexact=email)).order_by("pk").first()


def needs_first_account() -> bool:
    return not User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def first_researcher() -> User:
    """The server's administrator.

    Before there is one, a stand-in without a password owns the demo and imported corpora. The first
    account takes it over, with all that it owns.
    """
    administrator = User.objects.filter(is_superuser=True).order_by("pk").first()
    return administrator or User.objects.create_superuser("researcher")


def create_link(
    purpose: AccessLink.Purpose,
    user: User | None = None,
    project: Project | None = None,
    role: Role | None = None,
) -> str:
    """Returns the link's path, which cannot be shown again."""
    if purpose == Purpose.INVITATION and needs_first_account():
        # The colleague's account would be the first, and the administrator's could never be set up.
        raise InputError("Set up your own account first, on the Account page. Then you can invite others.")
    if purpose != Purpose.INVITATION:
        AccessLink.objects.filter(purpose=purpose).delete()  # The server prints these; the newest is the one.
    secret = secrets.token_urlsafe(24)
    AccessLink.objects.create(
        purpose=purpose,
        secret_sha256=hash_secret(secret),
        user=user,
        project=project,
        role=role,
        expires_at=timezone.now() + _LIFETIMES[purpose],
    )
    return reverse("workspace:access_link", args=[secret])


def find_link(secret: str) -> AccessLink | None:
    link = AccessLink.objects.filter(secret_sha256=hash_secret(secret), expires_at__gt=timezone.now()).first()
    if link and link.purpose == Purpose.FIRST_ACCOUNT and not needs_first_account():
        return None
    return link


def _use_up(link: AccessLink) -> None:
    deleted, _ = AccessLink.objects.filter(pk=link.pk).delete()
    if not deleted:
        raise InputError("This link has just been used by somebody else.")


@transaction.atomic
def create_account(link: AccessLink, email: str, password: str) -> User:
    """Make the account that a first-account link or an invitation offers."""
    is_first = link.purpose == Purpose.FIRST_ACCOUNT
    user = first_researcher() if is_first else User()
    user.username = user.email = email.lower()
    user.set_password(password)
    user.save()
    if is_first:
        _use_up(link)
        AccessLink.objects.filter(purpose=Purpose.SIGN_IN).delete()
    else:
        accept_invitation(link, user)
    return user


@transaction.atomic
def accept_invitation(link: AccessLink, user: User) -> None:
    """Join the project. An invitation never lowers a role."""
    assert link.project and link.role
    _use_up(link)
    membership, _ = Membership.objects.get_or_create(
        project=link.project, user=user, defaults={"role": link.role}
    )
    membership.role = max(membership.role, link.role)
    membership.save()
    record_action(link.project, user, f"Joined as {membership.get_role_display().lower()}.")


def password_reset_path(user: User) -> str:
    """A link that works once, within three days."""
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("workspace:new_password", args=[user_id, default_token_generator.make_token(user)])
