"""The list of projects, and a project's team and settings."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from workspace import projects
from workspace.access import account_view, project_view, signed_in_user
from workspace.accounts import create_link
from workspace.addresses import public_link
from workspace.errors import InputError
from workspace.forms import ProjectForm, RoleForm
from workspace.models import AccessLink, Project, Role


@account_view
def list_projects(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(projects.create_project(user, form.cleaned_data["name"]))
    memberships = user.memberships.select_related("project").order_by("-project__created_at")
    return render(request, "workspace/projects.html", {"form": form, "memberships": memberships})


@project_view(write=Role.OWNER)
@never_cache
def show_team(request: HttpRequest, project: Project) -> HttpResponse:
    form, invitation = RoleForm(request.POST or None), None
    if form.is_valid():
        path = create_link(
            AccessLink.Purpose.INVITATION, signed_in_user(request), project, form.cleaned_data["role"]
        )
        invitation = public_link(request, path)
    context = {
        "form": form,
        "invitation": invitation,
        "invitations": project.invitations.filter(expires_at__gt=timezone.now()).order_by("pk"),
        "members": project.memberships.select_related("user").order_by("-role", "pk"),
        "roles": Role.choices,
        "name_form": ProjectForm(instance=project),
    }
    return render(request, "workspace/team.html", context)


@project_view(write=Role.OWNER)
@require_POST
def change_member(request: HttpRequest, project: Project, membership_id: int) -> HttpResponse:
    membership = get_object_or_404(project.memberships, pk=membership_id)
    form = RoleForm(request.POST)
    if "remove" in request.POST:
        projects.change_role(membership, None, signed_in_user(request))
        if membership.user == request.user:
            return redirect("workspace:projects")
    elif form.is_valid():
        projects.change_role(membership, form.cleaned_data["role"], signed_in_user(request))
        messages.success(
            request, f"{membership.user} now has the role of {membership.get_role_display().lower()}."
        )
    return redirect("workspace:team", project.pk)


@project_view(write=Role.OWNER)
@require_POST
def revoke_invitation(request: HttpRequest, project: Project, invitation_id: int) -> HttpResponse:
    get_object_or_404(project.invitations, pk=invitation_id).delete()
    return redirect("workspace:team", project.pk)


@project_view(write=Role.OWNER)
@require_POST
def rename_project(request: HttpRequest, project: Project) -> HttpResponse:
    form = ProjectForm(request.POST, instance=project)
    if not form.is_valid():
        raise InputError("A project's name needs 1 to 200 characters.")
    form.save()
    return redirect("workspace:team", project.pk)
