from django.urls import include, path

from listening.views import participant, people, preview, studies, trials

app_name = "listening"

_for_participants = [
    path("", participant.enter, name="enter"),
    path("answers/", trials.answers, name="answers"),
    path("audio/<int:trial_id>/", trials.trial_audio, name="trial_audio"),
    path("trials/", trials.trials, name="trials"),
    path("test/", participant.take_part, name="take_part"),
    path("sound/", trials.sound, name="sound"),
    path("resume/", trials.resume, name="resume"),
    path("withdraw/", participant.withdraw, name="withdraw"),
    path("hand-over/", participant.hand_over, name="hand_over"),
]
_for_one_study = [
    path("", people.show_study, name="study"),
    path("settings/", studies.edit, name="edit"),
    path("state/", studies.change_state, name="change_state"),
    path("erase/", studies.erase, name="erase_study"),
    path("examples/", preview.edit_examples, name="examples"),
    path("preview/", preview.preview, name="preview"),
    path("preview/trials/", preview.preview_trials, name="preview_trials"),
    path("preview/sound/", preview.preview_sound, name="preview_sound"),
    path("items/<int:item_id>/audio/", preview.item_audio, name="item_audio"),
    path("invitations/", people.invitations, name="invitations"),
    path("participants/<int:participant_id>/", people.show_participant, name="participant"),
    path("participants/<int:participant_id>/erase/", people.erase, name="erase"),
]

urlpatterns = [
    path("listen/<slug:slug>/", include(_for_participants)),
    path("projects/<int:project_id>/studies/", studies.index, name="index"),
    path("projects/<int:project_id>/studies/new/", studies.new, name="new"),
    path("projects/<int:project_id>/studies/<int:study_id>/", include(_for_one_study)),
]
