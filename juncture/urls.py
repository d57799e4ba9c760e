from django.conf import settings
from django.urls import include, path

from juncture import celery, overview  # noqa: F401  (Views send jobs through the Celery app.)

urlpatterns = [
    path("projects/<int:project_id>/", overview.show_overview, name="overview"),
    path("projects/<int:project_id>/erase/", overview.erase, name="erase_project"),
    *(path("", include(f"{app}.urls")) for app in settings.OWN_APPS),
    *(path("api/", include(f"{app}.api")) for app in settings.OWN_APPS),
]
