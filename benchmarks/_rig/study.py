"""An open study on a running installation, and what its database then holds."""

from benchmarks._rig.installation import Installation, ProjectClient
from juncture.demo import CORPUS


def import_demo_corpus(site: Installation) -> ProjectClient:
    imported = site.run("import", CORPUS, "--project", "Rig")
    if imported.returncode:
        raise RuntimeError(imported.stderr)
    return ProjectClient(site.url, site.api_token())


def open_study(project: ProjectClient, **settings: object) -> tuple[str, str]:
    """A study of every recording, by default with the default protocol. Returns its API path and its link."""
    study = project.post("studies/", title="Rig", **settings)
    path = f"studies/{study['id']}/"
    project.post(f"{path}open/")
    return path, study["link"]


def count_answers(project: ProjectClient, study_path: str) -> int:
    return project.get(f"{study_path}answers/", page_size=1)["count"]
