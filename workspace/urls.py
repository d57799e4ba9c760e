from django.contrib.auth.views import LogoutView
from django.urls import include, path

from workspace.access import account_view, public_view
from workspace.views import accounts, health, jobs, projects

app_name = "workspace"

_in_project = [
    path("team/", projects.show_team, name="team"),
    path("team/<int:membership_id>/", projects.change_member, name="member"),
    path("invitations/<int:invitation_id>/revoke/", projects.revoke_invitation, name="revoke_invitation"),
    path("rename/", projects.rename_project, name="rename"),
    path("log/", jobs.show_log, name="log"),
    path("jobs/", jobs.show_activity, name="activity"),
    path("jobs/cancel/", jobs.change_jobs, {"action": "cancel"}, name="cancel"),
    path("jobs/retry/", jobs.change_jobs, {"action": "retry"}, name="retry"),
    path("jobs/<int:job_id>/", jobs.poll_job, name="job"),
    path("jobs/<int:job_id>/cancel/", jobs.change_jobs, {"action": "cancel"}, name="cancel"),
    path("jobs/<int:job_id>/retry/", jobs.change_jobs, {"action": "retry"}, name="retry"),
]

urlpatterns = [
    path("", projects.list_projects, name="projects"),
    path("health/", health.report_health, name="health"),
    path("sign-in/", public_view(accounts.SignIn.as_view()), name="sign_in"),
    path("sign-out/", public_view(LogoutView.as_view()), name="sign_out"),
    path("join/<slug:secret>/", accounts.follow_link, name="access_link"),
    path("password/", public_view(accounts.ForgottenPassword.as_view()), name="forgotten_password"),
    path("password/<uidb64>/<token>/", public_view(accounts.NewPassword.as_view()), name="new_password"),
    path("account/", accounts.show_account, name="account"),
    path("account/claim/", accounts.claim_account, name="claim_account"),
    path("account/password/", account_view(accounts.ChangePassword.as_view()), name="change_password"),
    path("account/tokens/<int:token_id>/revoke/", accounts.revoke_token, name="revoke_token"),
    path("account/researchers/<int:user_id>/reset/", accounts.make_reset_link, name="reset_link"),
    path("projects/<int:project_id>/", include(_in_project)),
]
