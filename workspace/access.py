"""Who may see and change what. Every view carries an `access_rule`, and a test refuses one without."""

from collections.abc import Callable
from functools import wraps
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import render
from django.utils.cache import patch_cache_control
from django.utils.csp import CSP
from django.views.decorators.csp import csp_override

from workspace.errors import InputError
from workspace.models import Membership, Project, Role

View = Callable[..., HttpResponseBase]

# Plotly styles its charts inline and exports them through blobs. Participants' pages allow neither.
allow_charts: Callable[[View], View] = csp_override(
    cast(dict[str, list[str]], settings.SECURE_CSP)
    | {"style-src": [CSP.SELF, CSP.UNSAFE_INLINE], "img-src": [CSP.SELF, "data:", "blob:"]}
)


def signed_in_user(request: HttpRequest) -> User:
    return cast(User, request.user)


def authorise(request: HttpRequest, project_id: int, *, read: Role, write: Role) -> Membership:
    """The user's place in the project. To anyone outside it, the project does not exist."""
    memberships = Membership.objects.select_related("project")
    membership = memberships.filter(project_id=project_id, user=signed_in_user(request)).first()
    if membership is None:
        raise Http404("No such project.")
    needed = read if request.method in ("GET", "HEAD", "OPTIONS") else max(read, write)
    if membership.role < needed:
        raise PermissionDenied(f"This needs the role of {needed.label.lower()} in the project.")
    return membership


def _with_rule[AnyView](view: AnyView, rule: object) -> AnyView:
    view.access_rule = rule  # type: ignore[attr-defined]
    return view


def public_view[AnyView](view: AnyView) -> AnyView:
    """For a view that needs no account, because it is open to all or checks a secret of its own."""
    return _with_rule(view, "public")


def account_view(view: View) -> View:
    """For a view that any signed-in researcher may use."""
    return _with_rule(login_required(view), "account")


def project_view(read: Role = Role.VIEWER, write: Role = Role.EDITOR) -> Callable[[View], View]:
    """For a view inside a project: it gets `project` in place of the URL's `project_id`.

    An InputError that the view lets through is shown as a page with status 400.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, project_id: int, **arguments: Any) -> HttpResponseBase:
            membership = authorise(request, project_id, read=read, write=write)
            request.membership = membership  # type: ignore[attr-defined]
            try:
                response = view(request, membership.project, **arguments)
            except InputError as error:
                response = render(request, "400.html", {"reason": error}, status=400)
            patch_cache_control(response, private=True)
            return response

        return _with_rule(login_required(allow_charts(guarded)), (read, write))

    return decorate


def project_context(request: HttpRequest) -> dict[str, Project | bool]:
    """Gives every template inside a project `project`, `can_edit` and `is_owner`."""
    membership: Membership | None = getattr(request, "membership", None)
    if membership is None:
        return {}
    return {
        "project": membership.project,
        "can_edit": membership.role >= Role.EDITOR,
        "is_owner": membership.role == Role.OWNER,
    }
