"""Settings, from the environment. With none, everything lives in the data folder."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ

from annotation_app import logs
from annotation_app.home import open_home, stored_secret_key

env = environ.Env()
HOME = open_home()
PACKAGE = Path(__file__).resolve().parent
# A wheel holds templates/ and static/ inside the package; a checkout has them beside it.
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

SECRET_KEY = env.str("SLUICE_SECRET_KEY", "").strip() or stored_secret_key(HOME)
DEBUG = False

PUBLIC_URL = env.str("SLUICE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]", env.str("SLUICE_LISTENING_ON", "localhost")]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    if _public.scheme not in ("http", "https") or not _public.hostname or _public.path:
        raise SystemExit(f"SLUICE_URL is “{PUBLIC_URL}”. It should look like https://sluice.example.org")
    ALLOWED_HOSTS.append(_public.hostname)
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public.netloc
    SECURE_REDIRECT_EXEMPT = [
        "^healthz$",
        "^api/",
    ]  # A redirect would drop a script's body, and hide nothing.
    SECURE_HSTS_SECONDS, SECURE_HSTS_INCLUDE_SUBDOMAINS = 180 * 24 * 3600, True
# Browsers' preload list takes whole domains, for good. That is for the domain's owner to ask for.
SILENCED_SYSTEM_CHECKS = ["security.W021"]
# Sluice speaks only HTTP, so a site on HTTPS has at least one proxy in front.
_proxies = env.str("SLUICE_PROXIES", "") or ("1" if PUBLIC_URL.startswith("https:") else "0")
if not _proxies.isdecimal():
    raise SystemExit(
        f"SLUICE_PROXIES is “{_proxies}”. It should be the number of proxies in front, such as 1."
    )
PROXIES = int(_proxies)

DATABASE_URL = env.str("DATABASE_URL", "")
if DATABASE_URL:
    DATABASES = {"default": env.db("DATABASE_URL") | {"CONN_HEALTH_CHECKS": True}}
    if "postgresql" not in DATABASES["default"].get("ENGINE", ""):
        raise SystemExit("DATABASE_URL must start with postgres://. Leave it unset to use SQLite.")
    _options = {"connect_timeout": 5, **DATABASES["default"].get("OPTIONS", {}), "application_name": "sluice"}
    DATABASES["default"]["OPTIONS"] = _options
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "sluice.sqlite3",
            "OPTIONS": {
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
                "PRAGMA secure_delete=ON",
                "transaction_mode": "IMMEDIATE",
                "timeout": 30,
            },
            "TEST": {"NAME": HOME / "test.sqlite3"},
        }
    }
DATABASES["default"]["CONN_MAX_AGE"] = None
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
REDIS_URL = env.str("REDIS_URL", "")

INSTALLED_APPS = [
    "annotation_app",
    "axes",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "annotation_app.middleware.content_security_policy",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "annotation_app.api.authentication.identify_uploader",
    "annotation_app.middleware.limit_request_size",
    "django.contrib.messages.middleware.MessageMiddleware",
    "annotation_app.middleware.ExplainOutages",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotation_app.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "django.template.context_processors.request",
            ],
            "builtins": [
                "annotation_app.templatetags.money",
                "annotation_app.templatetags.sluice",
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
            ],
        },
    }
]
FORM_RENDERER = "django.forms.renderers.TemplatesSetting"
STATIC_URL = "/static/"
STATIC_ROOT = ASSETS / "static"
MEDIA_ROOT = HOME / "files"
S3_URL = env.str("SLUICE_S3_URL", "")
if S3_URL:
    _s3 = urlsplit(S3_URL)
    if _s3.scheme != "s3" or not _s3.netloc or "@" in _s3.netloc:
        raise SystemExit("SLUICE_S3_URL should look like s3://bucket/folder")
    _bucket = {
        "bucket_name": _s3.netloc,
        # A restore may clear the folder, so it is never the whole bucket.
        "location": _s3.path.strip("/") or "sluice",
        "endpoint_url": env.str("SLUICE_S3_ENDPOINT", "") or None,
        "file_overwrite": False,
        "max_memory_size": 2**23,
    }
    STORAGES = {
        "default": {"BACKEND": "annotation_app.s3.Storage", "OPTIONS": _bucket},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
LARGEST_UPLOAD = 2**30

AUTH_USER_MODEL = "annotation_app.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "studies"
AXES_CLIENT_IP_CALLABLE = "annotation_app.middleware.client_address"
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "annotation_app.api.description.Described",
    "EXCEPTION_HANDLER": "annotation_app.api.errors.explain",
}

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "annotation_app.logs.Formatter",
            "format": "{asctime} {levelname} {name}: {message}",
            "style": "{",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django.request": {"level": "ERROR", "filters": [logs.is_unexplained]},
        "axes": {"level": "WARNING"},
    },
}
