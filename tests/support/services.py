"""Real PostgreSQL, Redis and SeaweedFS on loopback, thrown away afterwards.

`python -m tests.support.services COMMAND...` runs a command with their URLs set.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import boto3
import psutil
import psycopg
import redis
from botocore.config import Config
from cryptography.fernet import Fernet

_WEED = Path(__file__).parents[2] / ".tools/seaweedfs/bin/weed"
_NOBODY = 65534


def _free_port():
    """Below the range that the kernel hands out, so that no client takes it meanwhile."""
    while True:
        port = 10_000 + int.from_bytes(os.urandom(2)) % 20_000
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port


class _Server:
    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="thrice-service-"))
        self.port = _free_port()
        try:
            self._command = list(map(str, self.command()))
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                self._command,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                start_new_session=True,
            )
        self.wait()

    def wait(self):
        deadline = time.monotonic() + 90
        while True:
            try:
                return self.ping()
            except Exception:
                if time.monotonic() > deadline or self.process.poll() is not None:
                    raise AssertionError((self.folder / "log").read_text()[-3000:]) from None
                time.sleep(0.1)

    def kill(self):
        if getattr(self, "process", None) and self.process.returncode is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class Postgres(_Server):
    """With `disk_mb`, its data is on a disk of that size, which only it has."""

    # It refuses to run as root.
    as_owner = ["setpriv", f"--reuid={_NOBODY}", f"--regid={_NOBODY}", "--clear-groups"] * (
        os.geteuid() == 0
    )

    def __init__(self, disk_mb=None, durable=True):
        self._disk_mb, self._durable = disk_mb, durable

    @property
    def url(self):
        return f"postgres://thrice@127.0.0.1:{self.port}/postgres"

    def command(self):
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
        programs = found[-1] if found else Path(shutil.which("initdb")).parent
        data = self.folder / "disk"
        data.mkdir()
        if os.geteuid() == 0:
            for path in (self.folder, data):
                os.chown(path, _NOBODY, _NOBODY)
        disk = ["--size", self._disk_mb * 2**20, "--tmpfs", data] if self._disk_mb else []
        settings = "-c max_wal_size=32MB -c min_wal_size=8MB" if self._disk_mb else ""
        # It is started again whenever it stops, as a service manager would.
        script = f"""
            {programs}/initdb -D {data}/db -U thrice -A trust -E UTF8 --no-locale -N --wal-segsize=1
            while :; do
              {programs}/postgres -D {data}/db -p {self.port} -h 127.0.0.1 -k '' {settings} \
                -c fsync={"on" if self._durable else "off"} -c dynamic_shared_memory_type=mmap
              sleep 1
            done
        """
        jail = ["bwrap", "--dev-bind", "/", "/", *disk] if disk else []
        return [*self.as_owner, *jail, "sh", "-c", script]

    def ping(self):
        psycopg.connect(self.url).close()

    def _server(self):
        below = psutil.Process(self.process.pid).children(recursive=True)
        return next(one for one in below if "-D" in one.cmdline())

    @property
    def disk(self):
        shell = self._server().ppid()
        return Path(f"/proc/{shell}/root{self.folder}/disk")

    def crash(self):
        self._server().send_signal(signal.SIGQUIT)

    def kill(self):
        with contextlib.suppress(Exception):
            (server := self._server()).send_signal(signal.SIGQUIT)
            server.wait(0.7)
        super().kill()


class Redis(_Server):
    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        return ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]

    def ping(self):
        with redis.Redis.from_url(self.url) as client:
            client.ping()

    def flush(self):
        with redis.Redis.from_url(self.url) as client:
            client.flushall()


class Storage(_Server):
    @property
    def url(self):
        return f"s3://key:secret@thrice/site?endpoint=http://127.0.0.1:{self.port}&region=us-east-1"

    def command(self):
        assert _WEED.exists(), "Install micromamba, and `make test` then fetches SeaweedFS."
        (self.folder / "s3.json").write_text(
            '{"identities": [{"name": "thrice", "actions": ["Admin", "Read", "Write", "List"], '
            '"credentials": [{"accessKey": "key", "secretKey": "secret"}]}]}'
        )
        parts = ("master.port", "volume.port", "filer.port")
        ports = [f"-{part}{grpc}={_free_port()}" for part in parts for grpc in ("", ".grpc")]
        return [
            *(
                _WEED,
                "server",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                f"-dir={self.folder}",
                *ports,
            ),
            *(
                "-s3",
                f"-s3.port={self.port}",
                f"-s3.port.grpc={_free_port()}",
                "-s3.config=s3.json",
            ),
            *("-s3.port.iceberg=0", "-master.telemetry=false", "-master.peers=none"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=10MiB"),
            *(f"-{part}.localSocket={self.folder}/{part}.sock" for part in ("filer", "s3")),
        ]

    def ping(self):
        client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=f"http://127.0.0.1:{self.port}",
            aws_access_key_id="key",
            aws_secret_access_key="secret",
            config=Config(retries={"max_attempts": 0}, read_timeout=20),
        )
        if not client.list_buckets()["Buckets"]:
            client.create_bucket(Bucket="thrice")
        client.put_object(Bucket="thrice", Key="ready", Body=b"x" * 5000)


def environment(postgres, broker, storage):
    return {
        "DATABASE_URL": postgres.url,
        "REDIS_URL": broker.url,
        "STORAGE_URL": storage.url,
        "THRICE_SECRET_KEY": os.urandom(32).hex(),
        "THRICE_ENCRYPTION_KEY": Fernet.generate_key().decode(),
    }


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Postgres(durable=False) as postgres, Redis() as broker, Storage() as storage:
        urls = environment(postgres, broker, storage)
        sys.exit(
            subprocess.call(sys.argv[1:], env=os.environ | urls | {"THRICE_TEST_SERVICES": "1"})
        )
