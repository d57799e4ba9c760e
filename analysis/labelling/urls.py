from django.urls import include, path

from analysis.labelling import views

app_name = "labelling"

_pages = [
    path("", views.index, name="index"),
    path("train/", views.train, name="train"),
    path("label/", views.label, name="label"),
    path("labels/", views.list_labels, name="labels"),
    path("download/", views.download, name="download"),
    path("follow-up/", views.follow_up, name="follow_up"),
]
urlpatterns = [path("projects/<int:project_id>/classifier/", include(_pages))]
