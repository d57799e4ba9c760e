from django.urls import include, path

from analysis.consensus import views
from analysis.consensus.exports import ALL_VOTES, EXPORTS

app_name = "consensus"

_results = [
    path("", views.dashboard, name="dashboard"),
    path("progress/", views.progress, name="progress"),
    path("settings/", views.settings, name="settings"),
    path("downloads/", views.downloads, name="downloads"),
    *(path(name, views.download, {"name": name}, name=name) for name in (*EXPORTS, ALL_VOTES)),
]
urlpatterns = [
    path("projects/<int:project_id>/studies/import/", views.import_page, name="import"),
    path("projects/<int:project_id>/studies/<int:study_id>/results/", include(_results)),
]
