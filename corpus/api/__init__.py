"""The REST API for uploads and recordings."""

from django.urls import include, path

from corpus.api import recordings, uploads

_in_project = [
    path("recordings/", recordings.RecordingList.as_view()),
    path("recordings/details/", recordings.SetDetails.as_view()),
    path("recordings/tiers/", recordings.ChooseTiers.as_view()),
    path("recordings/cut/", recordings.Cut.as_view()),
    path("recordings/delete/", recordings.Delete.as_view()),
    path("recordings/<int:recording_id>/", recordings.RecordingDetail.as_view()),
    path("recordings/<int:recording_id>/audio/", recordings.RecordingAudio.as_view()),
    path("uploads/", uploads.UploadList.as_view(), name="api_uploads"),
    path("uploads/whole/", uploads.WholeUpload.as_view()),
    path("uploads/<int:upload_id>/", uploads.UploadDetail.as_view()),
    path("uploads/<int:upload_id>/parts/<int:part_id>/", uploads.UploadPart.as_view()),
    path("uploads/<int:upload_id>/import/", uploads.StartImport.as_view()),
    path("uploads/<int:upload_id>/report/", uploads.Report.as_view()),
    path("uploads/<int:upload_id>/settle/", uploads.Settle.as_view()),
]
urlpatterns = [path("projects/<int:project_id>/", include(_in_project))]
