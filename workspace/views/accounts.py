"""Signing in, passwords and API tokens."""

from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.models import User
from django.contrib.messages.views import SuccessMessageMixin
from django.core.cache import cache
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from workspace import accounts
from workspace.access import account_view, public_view, signed_in_user
from workspace.addresses import public_link
from workspace.errors import InputError
from workspace.forms import NewAccountForm, SignInForm, TokenForm
from workspace.models import AccessLink
from workspace.tokens import create_token, hash_secret

_PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


class SignIn(auth_views.LoginView):
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_first_account=accounts.needs_first_account(), **kwargs)


class ForgottenPassword(SuccessMessageMixin, auth_views.PasswordResetView):
    template_name = "registration/forgotten_password.html"
    email_template_name = "registration/reset_mail.txt"
    subject_template_name = "registration/reset_subject.txt"
    success_url = reverse_lazy("workspace:sign_in")
    success_message = "If that address has an account, a link to choose a new password is on its way."

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(can_send_mail=settings.CAN_SEND_MAIL, **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        # One mail a minute, so that the form cannot be used to flood an inbox.
        if settings.CAN_SEND_MAIL and cache.add(hash_secret(form.cleaned_data["email"].lower()), True, 60):
            return super().form_valid(form)
        return redirect(self.success_url)


class NewPassword(SuccessMessageMixin, auth_views.PasswordResetConfirmView):
    template_name = "registration/new_password.html"
    success_url = reverse_lazy("workspace:projects")
    success_message = "Your new password is set."
    post_reset_login = True
    post_reset_login_backend = _PASSWORD_BACKEND

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockout(username=form.user.username)
        return super().form_valid(form)


class ChangePassword(SuccessMessageMixin, auth_views.PasswordChangeView):
    template_name = "registration/new_password.html"
    extra_context = {"validlink": True}
    success_url = reverse_lazy("workspace:account")
    success_message = "Your new password is set."


@public_view
@never_cache
def follow_link(request: HttpRequest, secret: str) -> HttpResponse:
    link = accounts.find_link(secret)
    if link is None:
        return render(request, "registration/dead_link.html", status=404)
    if link.purpose == AccessLink.Purpose.SIGN_IN:
        login(request, link.user, _PASSWORD_BACKEND)
        return redirect(link.project or "workspace:projects")
    can_join = link.purpose == AccessLink.Purpose.INVITATION and request.user.is_authenticated
    form = NewAccountForm(request.POST or None)
    try:
        if can_join and request.method == "POST":
            accounts.accept_invitation(link, signed_in_user(request))
        elif form.is_valid():
            login(request, accounts.create_account(link, **form.cleaned_data), _PASSWORD_BACKEND)
        else:
            return render(
                request, "registration/join.html", {"link": link, "form": form, "can_join": can_join}
            )
    except InputError:
        return render(request, "registration/dead_link.html", status=404)
    return redirect(link.project or "workspace:projects")


@account_view
@never_cache
def show_account(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        form, secret = TokenForm(), create_token(user, form.cleaned_data["name"])
    context: dict[str, Any] = {"form": form, "secret": secret, "tokens": user.api_tokens.order_by("pk")}
    if user.is_superuser:
        context["researchers"] = User.objects.exclude(pk=user.pk).order_by("username")
    return render(request, "workspace/account.html", context)


@account_view
@require_POST
def claim_account(request: HttpRequest) -> HttpResponse:
    """Let whoever came in by the demo's link choose an address and a password."""
    if not accounts.needs_first_account():
        raise PermissionDenied("This server already has its first account.")
    return redirect(accounts.create_link(AccessLink.Purpose.FIRST_ACCOUNT))


@account_view
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    get_object_or_404(signed_in_user(request).api_tokens, pk=token_id).delete()
    messages.success(request, "The token is revoked.")
    return redirect("workspace:account")


@account_view
@require_POST
def make_reset_link(request: HttpRequest, user_id: int) -> HttpResponse:
    if not signed_in_user(request).is_superuser:
        raise PermissionDenied("Only the server's administrator can make password links.")
    researcher = get_object_or_404(User, pk=user_id)
    link = public_link(request, accounts.password_reset_path(researcher))
    return render(request, "workspace/reset_link.html", {"researcher": researcher, "link": link})
