"""Settings for the database, the broker and the files: embedded, or each at its URL."""

from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

import environ

from agentcore.errors import InputError


def _require_scheme(name: str, url: str, *schemes: str) -> None:
    if urlsplit(url).scheme not in schemes:
        raise InputError(f"{name} must begin with {schemes[0]}://")


def database(url: str, data: Path, lease_seconds: float) -> dict[str, Any]:
    if not url:
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-32000"
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": data / "database" / "thrice.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 60, "init_command": pragmas},
        }
    _require_scheme("DATABASE_URL", url, "postgres", "postgresql")
    found: dict[str, Any] = environ.Env.db_url_config(url, engine="grading.site.postgres")
    # A frozen process must not keep its turn to write, nor a dead server its clients.
    options = {
        "options": f"-c idle_in_transaction_session_timeout={lease_seconds * 1000:.0f} -c jit=off",
        "connect_timeout": 10,
        "keepalives_idle": 30,
        "tcp_user_timeout": 60_000,
    }
    found["OPTIONS"] = options | found.get("OPTIONS", {})
    return found | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}


def broker(url: str, data: Path) -> tuple[str, str | None, dict[str, Any]]:
    """Its URL, its transport, and that transport's options."""
    if url:
        _require_scheme("REDIS_URL", url, "redis", "rediss")
        # A message only wakes a worker, so no upload waits long to send one.
        return url, None, {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
    folder = data / "broker"
    options = {
        "data_folder_in": str(folder),
        "data_folder_out": str(folder),
        "control_folder": str(folder / "control"),
        "polling_interval": 0.05,
    }
    return "filesystem://localhost", "grading.queue.broker:Transport", options


def storage(url: str, data: Path) -> dict[str, Any]:
    """The URL is s3://[KEY:SECRET@]BUCKET[/FOLDER][?endpoint=URL&region=NAME]."""
    if not url:
        return {"BACKEND": "courses.files.DurableStorage", "OPTIONS": {"location": data / "files"}}
    from botocore.config import Config

    _require_scheme("STORAGE_URL", url, "s3")
    parts = urlsplit(url)
    asked = dict(parse_qsl(parts.query))
    if not parts.hostname or asked.keys() - {"endpoint", "region"}:
        raise InputError("STORAGE_URL must be like s3://KEY:SECRET@BUCKET?endpoint=URL&region=NAME")
    options = {
        "bucket_name": parts.hostname,
        "location": parts.path.strip("/"),
        "access_key": parts.username and unquote(parts.username),
        "secret_key": parts.password and unquote(parts.password),
        "endpoint_url": asked.get("endpoint"),
        "region_name": asked.get("region"),
        "use_threads": False,
        "client_config": Config(connect_timeout=3, read_timeout=10, retries={"max_attempts": 1}),
    }
    given = {name: value for name, value in options.items() if value is not None}
    return {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": given}
