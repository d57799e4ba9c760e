from django.urls import path

from segmentation.views import project, recording

app_name = "segmentation"

SEGMENTS = "projects/<int:project_id>/segments/"
RECORDING = "projects/<int:project_id>/recordings/<int:recording_id>/segments/"

urlpatterns = [
    path(SEGMENTS, project.index, name="index"),
    path(SEGMENTS + "progress/", project.progress, name="progress"),
    path(SEGMENTS + "checks/", project.checks, name="checks"),
    path(SEGMENTS + "model/", project.model, name="model"),
    path(SEGMENTS + "model/<int:model_id>/delete/", project.delete_model, name="delete_model"),
    path(SEGMENTS + "phones/", project.phones, name="phones"),
    path(SEGMENTS + "download/", project.download, name="download"),
    path(SEGMENTS + "textgrids/", recording.upload_textgrids, name="upload"),
    path(RECORDING, recording.show, name="recording"),
    path(RECORDING + "overview/", recording.overview, name="overview"),
    path(RECORDING + "samples/", recording.samples, name="samples"),
    path(RECORDING + "textgrid/", recording.upload_textgrids, name="upload"),
]
