"""The Celery application: `celery -A juncture worker`."""

import os

from celery import Celery

# Celery puts the current folder first on the path, where a user's own analysis.py would stand in for ours.
import analysis  # noqa: F401
import corpus  # noqa: F401
import listening  # noqa: F401
import segmentation  # noqa: F401
import workspace  # noqa: F401

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "juncture.settings")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

app = Celery("juncture")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()
