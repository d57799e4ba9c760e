import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.core.management import call_command

from listening.studies import close_study
from tests.listening.factories import make_study, visitor
from workspace.models import Project

REPOSITORY = Path(__file__).parents[2]


def run_python(*arguments, **environment):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "juncture.settings"} | environment
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, cwd=REPOSITORY, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_lab_settings_pass_djangos_deployment_checks(monkeypatch):
    monkeypatch.delenv("DJANGO_ALLOW_ASYNC_UNSAFE", raising=False)  # The browser tests set it.
    arguments = ("manage.py", "check", "--deploy", "--fail-level", "WARNING")
    assert "no issues" in run_python(*arguments, JUNCTURE_PUBLIC_URL="https://juncture.example.org")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("smtp+tls://lab:p%40ss@mail.example.org:2587", "mail.example.org 2587 lab p@ss True False"),
        ("smtp+ssl://lab:123@mail.example.org", "mail.example.org 465 lab 123 False True"),
    ],
)
def test_the_mail_url_configures_the_mailer(url, expected):
    show = "print(m.host, m.port, m.username, m.password, m.use_tls, m.use_ssl)"
    script = f"from django.core.mail import mailers; m = mailers.default; {show}"
    assert run_python("-c", script, EMAIL_URL=url).strip() == expected


@pytest.mark.django_db
def test_the_migrations_match_the_models(capsys):
    call_command("makemigrations", "--check", "--dry-run")
    assert "No changes" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("start", "unwanted"),
    [
        ("import juncture.wsgi, juncture.urls", {"scipy", "sklearn", "hmmlearn", "uroman", "av", "plotly"}),
        (
            "from juncture.cli import main; main(['--help'], standalone_mode=False)",
            {"numpy", "django", "rich"},
        ),
    ],
)
def test_starting_up_imports_nothing_heavy(start, unwanted):
    assert (
        unwanted & set(run_python("-c", f"{start}; import sys; print(*sys.modules)").splitlines()[-1].split())
        == set()
    )


def test_only_researchers_pages_allow_inline_styles_and_none_allows_inline_scripts(project, owner_client):
    for_researchers = owner_client.get(project.get_absolute_url())["Content-Security-Policy"]
    for_listeners = visitor(make_study(project)).visit().response["Content-Security-Policy"]
    assert "default-src 'self'" in for_listeners
    assert "unsafe" not in for_listeners
    assert [rule.split()[0] for rule in for_researchers.split(";") if "unsafe" in rule] == ["style-src"]


def test_a_project_is_erased_with_its_files_only_when_named(project, owner_client):
    audio = make_study(project, is_open=False).items.first().recording.audio.name
    address = f"/projects/{project.pk}/erase/"
    assert owner_client.post(address, {"name": "Something else"}).status_code == 400
    assert default_storage.exists(audio)
    owner_client.post(address, {"name": project.name})
    assert not Project.objects.exists()
    assert not default_storage.exists(audio)


def test_a_project_with_answers_cannot_be_erased(project, owner_client):
    study = make_study(project)
    visitor(study).start().answer(1)
    close_study(study)
    assert (
        "Erase each of them first"
        in owner_client.post(f"/projects/{project.pk}/erase/", {"name": project.name}).text
    )
    assert Project.objects.exists()


def test_the_openapi_description_is_valid_and_complete(tmp_path):
    run_python("manage.py", "spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/projects/{project_id}/studies/{study_id}/votes/" in (tmp_path / "schema.yml").read_text()


def test_the_manuals_links_lead_somewhere():
    pages = [REPOSITORY / "README.md", *(REPOSITORY / "docs").rglob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
