from django.urls import include, path

from analysis.rhythm.tables import TABLES
from analysis.rhythm_runs import views

app_name = "rhythm"

_of_run = [
    path("", views.overview, name="run"),
    path("patterns/", views.patterns, name="patterns"),
    path("regression/", views.cell, name="cell"),
    path("comparisons/", views.comparisons, name="comparisons"),
    path("comparisons/new/", views.compare_groups, name="compare_groups"),
    path("direction/", views.direction, name="direction"),
    path("metrics/", views.metrics, name="metrics"),
    path("downloads/", views.downloads, name="downloads"),
    path("repeat/", views.repeat, name="repeat"),
    path("delete/", views.delete, name="delete"),
    *(path(f"{table}.csv", views.download_table, {"table": table}, name=f"{table}_csv") for table in TABLES),
]

urlpatterns = [
    path("projects/<int:project_id>/rhythm/", views.index, name="index"),
    path("projects/<int:project_id>/rhythm/compare/", views.compare_runs, name="compare_runs"),
    path("projects/<int:project_id>/rhythm/<int:run_id>/", include(_of_run)),
]
