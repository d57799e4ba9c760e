from django.urls import include, path

from corpus.views import listing, recording, uploading

app_name = "corpus"

_in_project = [
    path("recordings/", listing.list_recordings, name="index"),
    *(
        path(f"recordings/{action}/", listing.change_ticked, {"action": action}, name=action)
        for action in ("details", "tiers", "cut", "delete")
    ),
    path("recordings/words/", recording.preview_words, name="preview_words"),
    path("recordings/<int:recording_id>/edit/", recording.edit_recording, name="recording"),
    path("recordings/<int:recording_id>/audio.flac", recording.play_audio, name="audio"),
    path("originals/<int:original_id>/", recording.download_original, name="original"),
    path("uploads/", uploading.show_upload_page, name="upload"),
    path("uploads/<int:upload_id>/", uploading.show_report, name="report"),
    path("uploads/<int:upload_id>/settle/", uploading.settle_conflicts, name="settle"),
    path("uploads/<int:upload_id>/remove/", uploading.remove_upload, name="remove_upload"),
]
urlpatterns = [path("projects/<int:project_id>/", include(_in_project))]
