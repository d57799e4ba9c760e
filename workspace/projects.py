"""Making, sharing and erasing projects."""

from django.contrib.auth.models import User
from django.db import transaction

from workspace.errors import InputError
from workspace.models import Membership, Project, Role
from workspace.storage import delete_stored_folder


@transaction.atomic
def create_project(owner: User, name: str, *, is_demo: bool = False) -> Project:
    project = Project.objects.create(name=name, is_demo=is_demo)
    Membership.objects.create(project=project, user=owner, role=Role.OWNER)
    return project


def record_action(project: Project, user: User | None, text: str) -> None:
    """Add a line to the project's log. Name participants by their code, never by a platform's ID."""
    project.log.create(user=user, text=text)


@transaction.atomic
def change_role(membership: Membership, role: Role | None, by: User) -> None:
    """Give a member another role or, with None, remove them."""
    project = Project.objects.select_for_update().get(pk=membership.project_id)
    other_owners = project.memberships.filter(role=Role.OWNER).exclude(pk=membership.pk)
    if role != Role.OWNER and not other_owners.exists():
        raise InputError("A project needs an owner. Make somebody else an owner first.")
    if role != Role.OWNER:
        # Otherwise a former owner could come back through an invitation of their own.
        project.invitations.filter(user=membership.user).delete()
    if role is None:
        membership.delete()
        record_action(project, by, f"Removed {membership.user} from the project.")
    else:
        membership.role = role
        membership.save()
        record_action(project, by, f"Changed the role of {membership.user} to {role.label.lower()}.")


def erase_project(project: Project) -> None:
    folder = project.folder
    project.delete()
    delete_stored_folder(folder)
