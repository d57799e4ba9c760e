import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from workspace.accounts import Purpose, create_link, first_researcher
from workspace.models import AccessLink, Role
from workspace.projects import create_project

pytestmark = pytest.mark.django_db

NEWCOMER = {"email": "New@Example.org", "password": "phrases and pauses"}


def sign_in(email, password, client=None):
    return (client or Client()).post("/sign-in/", {"username": email, "password": password}).status_code


def shown_secret(response):
    return re.search(r'readonly value="([^"]+)"', response.text)[1]


def test_the_first_link_makes_one_administrator_and_then_dies(client):
    link = create_link(Purpose.FIRST_ACCOUNT)
    assert client.post(link, NEWCOMER).status_code == 302
    assert User.objects.values_list("username", "is_superuser").get() == ("new@example.org", True)
    assert Client().post(link, NEWCOMER | {"email": "second@example.org"}).status_code == 404
    assert sign_in("NEW@example.org", NEWCOMER["password"]) == 302


def test_a_weak_password_is_refused_and_the_link_still_works(client):
    link = create_link(Purpose.FIRST_ACCOUNT)
    assert "too common" in client.post(link, NEWCOMER | {"password": "password123"}).text
    assert client.post(link, NEWCOMER).status_code == 302


def test_the_first_account_keeps_what_was_made_before_it_and_ends_the_demo_link(client):
    project = create_project(first_researcher(), "Imported early")
    demo_link = create_link(Purpose.SIGN_IN, first_researcher(), project)
    client.post(create_link(Purpose.FIRST_ACCOUNT), NEWCOMER)
    assert "Imported early" in client.get("/").text
    assert Client().get(demo_link).status_code == 404


def test_whoever_came_by_the_demo_link_sets_up_their_account_before_inviting(client):
    project = create_project(first_researcher(), "Demo")
    client.get(create_link(Purpose.SIGN_IN, first_researcher(), project))
    team, role = f"/projects/{project.pk}/team/", {"role": Role.VIEWER}
    assert "Set up your own account first" in client.post(team, role).text
    client.post(client.post("/account/claim/").url, NEWCOMER)
    assert "/join/" in shown_secret(client.post(team, role))


def test_an_invitation_admits_one_person_in_its_role(project, owner_client, client):
    link = shown_secret(owner_client.post(f"/projects/{project.pk}/team/", {"role": Role.VIEWER}))
    assert client.post(link, NEWCOMER).url == project.get_absolute_url()
    member = project.memberships.get(user__username="new@example.org")
    assert (member.role, member.user.is_superuser) == (Role.VIEWER, False)
    assert Client().get(link).status_code == 404


def test_an_invitation_cannot_take_over_an_account_but_its_holder_can_join(
    project, owner, neighbour, client_of
):
    link = create_link(Purpose.INVITATION, owner, project, Role.EDITOR)
    assert "There is an account" in Client().post(link, NEWCOMER | {"email": "Neighbour@example.org"}).text
    client_of(neighbour).post(link)
    assert project.memberships.get(user=neighbour).role == Role.EDITOR


def test_an_expired_invitation_is_refused(project, owner, client):
    link = create_link(Purpose.INVITATION, owner, project, Role.EDITOR)
    AccessLink.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert client.post(link, NEWCOMER).status_code == 404


def test_a_project_keeps_an_owner(project, owner_client):
    address = f"/projects/{project.pk}/team/{project.memberships.get().pk}/"
    assert owner_client.post(address, {"remove": ""}).status_code == 400
    assert owner_client.post(address, {"role": Role.EDITOR}).status_code == 400
    assert project.memberships.get().role == Role.OWNER


def test_a_removed_member_loses_access(project, viewer, owner_client, client_of):
    owner_client.post(f"/projects/{project.pk}/team/{viewer.memberships.get().pk}/", {"remove": ""})
    assert client_of(viewer).get(project.get_absolute_url()).status_code == 404


def test_wrong_guesses_lock_one_account_and_not_the_classroom(owner, neighbour):
    for _ in range(8):
        sign_in("owner@example.org", "a guess")
    assert sign_in("Owner@example.org", "a long password") == 429
    assert sign_in("neighbour@example.org", "a long password") == 302
    assert "127.0.0.1" not in str(list(AccessAttempt.objects.values()))


def choose_password(link):
    client = Client()
    form = client.get(link, follow=True)
    client.post(
        form.request["PATH_INFO"], dict.fromkeys(["new_password1", "new_password2"], "another phrase")
    )


def test_a_password_is_reset_by_mail_once_a_minute(owner, client, settings, mailoutbox):
    settings.CAN_SEND_MAIL = True
    settings.MAILERS = {"default": {"BACKEND": "django.core.mail.backends.locmem.EmailBackend"}}
    for _ in range(2):
        client.post("/password/", {"email": "owner@example.org"})
    (mail,) = mailoutbox
    choose_password(re.search(r"http\S+", mail.body)[0])
    assert sign_in("owner@example.org", "another phrase") == 302


def test_without_mail_only_the_administrator_makes_a_password_link(owner, viewer, client_of):
    address = f"/account/researchers/{viewer.pk}/reset/"
    assert client_of(owner).post(address).status_code == 403
    choose_password(shown_secret(client_of(first_researcher()).post(address)))
    assert sign_in("viewer@example.org", "another phrase") == 302


def test_a_token_works_until_it_is_revoked(project, neighbour, owner, owner_client):
    secret = shown_secret(owner_client.post("/account/", {"name": "R"}))
    script = Client(headers={"Authorization": f"Bearer {secret}"})
    assert [row["name"] for row in script.get("/api/projects/").json()["results"]] == ["Phrasing"]
    owner_client.post(f"/account/tokens/{owner.api_tokens.get().pk}/revoke/")
    assert script.get("/api/projects/").status_code == 401


def test_a_private_link_stays_out_of_the_log(client, caplog):
    client.get("/join/a-private-secret/")
    client.get("/mistyped/a-private-secret/")
    assert caplog.messages == ["GET 404 for /join/<slug:secret>/", "GET 404 for an unknown address"]
