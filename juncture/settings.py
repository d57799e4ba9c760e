"""Settings for a laptop and a lab server alike. docs/server.md lists the environment variables."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured
from django.utils.csp import CSP

from juncture.secret import read_secret_key

env = environ.FileAwareEnv()

VERSION = version("juncture")
DATA_FOLDER = Path(env.str("JUNCTURE_DATA", "") or "~/juncture-data").expanduser().resolve()
DATA_FOLDER.mkdir(mode=0o700, parents=True, exist_ok=True)
SECRET_KEY_PATH = DATA_FOLDER / "secret-key"
SECRET_KEY = env.str("JUNCTURE_SECRET_KEY", "") or read_secret_key(SECRET_KEY_PATH)
DEBUG = env.bool("JUNCTURE_DEBUG", False)

# Address

PUBLIC_URL = env.str("JUNCTURE_PUBLIC_URL", "").rstrip("/")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
_public = urlsplit(PUBLIC_URL)
if PUBLIC_URL:
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise ImproperlyConfigured(f"The public URL must look like https://example.org, not {PUBLIC_URL}")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

# Juncture does not speak TLS itself, so an https address means that a proxy stands in front.
BEHIND_PROXY = _public.scheme == "https"
if BEHIND_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# Application

OWN_APPS = [
    "workspace",
    "corpus",
    "segmentation",
    "listening",
    "analysis.review",
    "analysis.consensus",
    "analysis.labelling",
    "analysis.rhythm_runs",
]
INSTALLED_APPS = [
    *OWN_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "axes",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "workspace.middleware.TextCompressionMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "workspace.middleware.refuse_null_characters",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "juncture.urls"
WSGI_APPLICATION = "juncture.wsgi.application"
TIME_ZONE = env.str("JUNCTURE_TIME_ZONE", "UTC")
LANGUAGE_CODE = "en-gb"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 110_000  # A form can tick every recording of the largest corpus.
DATA_UPLOAD_MAX_NUMBER_FILES = 5000  # LMEDS keeps a file for each listener and each transcript.
DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 2**20

# The wheel holds templates/ and static/ inside this package; a checkout has them beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "workspace.templatetags.workspace"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "workspace.access.project_context",
            ],
        },
    }
]
FORM_RENDERER = "workspace.rendering.FormRenderer"

_plotly = find_spec("plotly")
assert _plotly and _plotly.origin
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static", ("plotly", Path(_plotly.origin).parent / "package_data")]
WHITENOISE_USE_FINDERS = True  # No collectstatic step to forget.

# Database and files

_database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_FOLDER / "juncture.sqlite3"}
if env.str("DATABASE_URL", ""):
    _database = env.db_url("DATABASE_URL")
    _database["PASSWORD"] = env.str("DATABASE_PASSWORD", _database.get("PASSWORD", ""))
if _database["ENGINE"].endswith("sqlite3"):
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
    }
DATABASES = {"default": _database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}

MEDIA_ROOT = DATA_FOLDER / "files"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _bucket := env.str("JUNCTURE_S3_BUCKET", ""):
    STORAGES["default"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": _bucket,
            "endpoint_url": env.str("JUNCTURE_S3_ENDPOINT", "") or None,
            "file_overwrite": False,
            "max_memory_size": 16 * 2**20,
        },
    }

# Jobs

REDIS_URL = env.str("REDIS_URL", "")
JOB_LEASE_S = env.float("JUNCTURE_JOB_LEASE_S", 45)
CELERY_BROKER_URL = REDIS_URL or "memory://"
CELERY_TASK_QUEUES: dict[str, dict[str, str]] = {name: {"routing_key": name} for name in ("quick", "long")}
CELERY_TASK_DEFAULT_QUEUE = "long"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_ACKS_LATE = True
CELERY_TASK_REJECT_ON_WORKER_LOST = True
CELERY_TASK_PUBLISH_RETRY = False  # The sweeper resends.
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 2, "socket_timeout": 10}

# Accounts

LOGIN_URL = LOGOUT_REDIRECT_URL = "workspace:sign_in"
LOGIN_REDIRECT_URL = "workspace:projects"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# One person's wrong guesses lock that account at that address, and nobody else in the room.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "workspace.addresses.pseudonymous_address"
AXES_FAILURE_LIMIT = 8
AXES_COOLOFF_TIME = 0.25  # Hours.
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"

CAN_SEND_MAIL = bool(env.str("EMAIL_URL", ""))
if CAN_SEND_MAIL:
    _mail = env.email_url("EMAIL_URL")
    _mail_options = {
        "host": _mail["EMAIL_HOST"],
        "port": _mail["EMAIL_PORT"],
        "username": _mail["EMAIL_HOST_USER"],
        "password": _mail["EMAIL_HOST_PASSWORD"],
        "use_tls": _mail.get("EMAIL_USE_TLS"),
        "use_ssl": _mail.get("EMAIL_USE_SSL"),
        "timeout": 10,
    }
    MAILERS = {"default": {"BACKEND": _mail["EMAIL_BACKEND"], "OPTIONS": _mail_options}}
    DEFAULT_FROM_EMAIL = env.str("JUNCTURE_MAIL_FROM", "") or f"juncture@{_public.hostname or 'localhost'}"

SECURE_CSP = {
    "default-src": [CSP.SELF],
    "img-src": [CSP.SELF, "data:"],
    "media-src": [CSP.SELF, "blob:"],
    "object-src": [CSP.NONE],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}

# API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "workspace.tokens.TokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "workspace.pagination.Pagination",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "workspace.api.handle_exception",
    "URL_FORMAT_OVERRIDE": None,
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Juncture",
    "DESCRIPTION": "Make a token on your account page and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": VERSION,
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "SCHEMA_PATH_PREFIX": r"/api/(projects/\{project_id\}/(?=.))?",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "ENUM_NAME_OVERRIDES": {
        "JobStateEnum": "workspace.models.Job.State",
        "UploadStateEnum": "corpus.models.Upload.State",
        "StudyStateEnum": "listening.models.Study.State",
    },
    "PREPROCESSING_HOOKS": ["workspace.schema.keep_researchers_endpoints"],
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"private": {"()": "workspace.logs.HidePrivateAddresses"}},
    "formatters": {"line": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["private"]}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.server": {"handlers": ["console"], "propagate": False},
        "workspace.jobs": {"level": env.str("JUNCTURE_LOG_LEVEL", "WARNING")},
    },
}
