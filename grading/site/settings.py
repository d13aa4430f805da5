"""Safe as it stands. What an operator may change comes from the environment."""

import os
import secrets
from pathlib import Path
from urllib.parse import urlsplit

import environ
from cryptography.fernet import Fernet
from csp.constants import NONE, SELF

from agentcore.errors import InputError
from agentcore.limits import RunLimits, UploadLimits
from grading.site import services
from grading.site.campus import Campus
from grading.site.data import data_folder, kept_secret

env = environ.Env()

DATA = data_folder()
DATA.mkdir(mode=0o700, parents=True, exist_ok=True)
# The folder may be one that others can enter, so what is in it is private in its own right.
for _part in ("database", "files", "broker", "cache"):
    (DATA / _part).mkdir(mode=0o700, exist_ok=True)

DATABASE_URL = env.str("DATABASE_URL", "")
SECRET_KEY, ENCRYPTION_KEY = (
    env.str(f"THRICE_{name}_KEY", "") for name in ("SECRET", "ENCRYPTION")
)
if DATABASE_URL and not (SECRET_KEY and ENCRYPTION_KEY):
    raise InputError(
        "With DATABASE_URL, give every machine the same THRICE_SECRET_KEY and "
        "THRICE_ENCRYPTION_KEY. Make them with "
        "`openssl rand -hex 32` and `openssl rand -base64 32`."
    )
SECRET_KEY = SECRET_KEY or kept_secret(DATA / "secret.key", lambda: secrets.token_urlsafe(50))
ENCRYPTION_KEY = ENCRYPTION_KEY or kept_secret(
    DATA / "encryption.key", lambda: Fernet.generate_key().decode()
)
try:
    Fernet(ENCRYPTION_KEY)
except ValueError:
    raise InputError("Make THRICE_ENCRYPTION_KEY with `openssl rand -base64 32`.") from None
UPLOAD_LIMITS = UploadLimits.from_environment()
RUN_LIMITS = RunLimits.from_environment()
CORES = env.int("THRICE_CORES", len(os.sched_getaffinity(0)))
WORKER_SLOTS = env.int("THRICE_WORKER_SLOTS", min(32 * CORES, 512))
LEASE_SECONDS = env.float("THRICE_LEASE_SECONDS", 30)
RETRY_SECONDS = env.float("THRICE_RETRY_SECONDS", 20)

DEBUG = False
SITE_URL = env.str("THRICE_URL", "").rstrip("/")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if SITE_URL:
    ALLOWED_HOSTS.append(urlsplit(SITE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [SITE_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SITE_URL.startswith("https:")
if SECURE_SSL_REDIRECT:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    # Under the year that browsers' preload lists ask for, since leaving those takes months.
    SECURE_HSTS_SECONDS = 180 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [SELF],
        "img-src": [SELF, "data:"],
        "base-uri": [NONE],
        "object-src": [NONE],
        "form-action": [SELF],
        "frame-ancestors": [NONE],
    }
}

INSTALLED_APPS = [
    "courses",
    "grading",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "ninja",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "grading.site.middleware.assume_https",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "grading.site.middleware.refuse_large_uploads",
    "grading.site.middleware.keep_private",
]
ROOT_URLCONF = "grading.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # In a wheel the same folder is the grading app's own.
        "DIRS": [Path(__file__).parents[2] / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["courses.templatetags.wording", "grading.templatetags.results"],
        },
    }
]
FORM_RENDERER = "courses.forms.BootstrapRenderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
STATIC_ROOT = None

DATABASES = {"default": services.database(DATABASE_URL, DATA, LEASE_SECONDS)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
STORAGES = {
    "default": services.storage(env.str("STORAGE_URL", ""), DATA),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
        "LOCATION": DATA / "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    }
}
DATA_UPLOAD_MAX_NUMBER_FILES = 1
DATA_UPLOAD_MAX_NUMBER_FIELDS = UPLOAD_LIMITS.max_tasks + 1000  # A box for each task of a set.

if SENDS_EMAIL := bool(env.str("THRICE_EMAIL_URL", "")):
    if not SITE_URL:
        raise InputError("THRICE_EMAIL_URL needs THRICE_URL, for the links that are sent.")
    vars().update(env.email_url("THRICE_EMAIL_URL"))
    DEFAULT_FROM_EMAIL = env.str("THRICE_EMAIL_FROM", f"thrice@{urlsplit(SITE_URL).hostname}")
EMAIL_TIMEOUT = 20
PASSWORD_RESET_TIMEOUT = 86_400

CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT, CELERY_BROKER_TRANSPORT_OPTIONS = services.broker(
    env.str("REDIS_URL", ""), DATA
)
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

AUTH_USER_MODEL = "courses.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
ACCOUNT_ADAPTER = "courses.accounts.adapter.InvitationOnlyAdapter"
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_SESSION_REMEMBER = True
# By account and not by address, since a whole lecture hall may share one.
ACCOUNT_RATE_LIMITS = {"login": None, "login_failed": "10/5m/key"}
CAMPUS = Campus.from_environment(env)
SOCIALACCOUNT_ADAPTER = "courses.accounts.campus.CampusAdapter"
SOCIALACCOUNT_PROVIDERS = {"openid_connect": {"APPS": CAMPUS.allauth_apps(env)}}
SOCIALACCOUNT_REQUESTS_TIMEOUT = 10

TIME_ZONE = "UTC"
USE_I18N = False
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}},
}
