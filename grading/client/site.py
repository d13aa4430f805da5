"""The site that this computer is signed in to, and calls to its API."""

import os
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx
import platformdirs
from pydantic import BaseModel, TypeAdapter, ValidationError

from agentcore.errors import InfraError, InputError
from grading.addresses import is_protected
from grading.api.schemas import Problems

T = TypeVar("T")
_OUTAGE_SECONDS, _LONGEST_WAIT = 120, 5


class Login(BaseModel, frozen=True):
    site: str
    token: str

    @staticmethod
    def path() -> Path:
        return platformdirs.user_config_path("thrice", appauthor=False) / "login.json"

    @classmethod
    def current(cls) -> Self:
        """The two variables go together, so that a saved token never goes to another site."""
        site, token = (os.environ.get(f"THRICE_{name}", "") for name in ("SITE", "TOKEN"))
        if site and token:
            return cls(site=site.rstrip("/"), token=token.strip())
        if site or token:
            raise InputError("Set THRICE_SITE and THRICE_TOKEN together, or neither.")
        try:
            return cls.model_validate_json(cls.path().read_bytes())
        except (OSError, ValidationError):
            raise InputError("Run `thrice login` with your site's address first.") from None

    def save(self) -> None:
        path = self.path()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as private:
                private.write(self.model_dump_json())
            os.replace(private.name, path)
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}.") from None


def require_protected(url: str) -> None:
    if not is_protected(url):
        raise InputError("The site's address must begin with https://, to keep your token safe.")


class Site:
    def __init__(self, login: Login | None = None) -> None:
        login = login or Login.current()
        require_protected(login.site)
        if not (login.token.isascii() and login.token.isprintable() and login.token):
            raise InputError("That is not a token. Copy it again from your Account page.")
        self.url = login.site
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {login.token}"},
            timeout=httpx.Timeout(300, connect=15),
            verify=self.url.startswith("https:"),  # Loading certificates takes a while.
        )

    def get(self, answer: type[T], path: str) -> T:
        return self._call(answer, "GET", path)

    def upload(self, answer: type[T], path: str, file: tuple[str, bytes], **fields: Any) -> T:
        return self._call(answer, "POST", path, files={"file": file}, data=fields)

    def watch(self, answer: type[T], path: str) -> Iterator[T]:
        """Asks less and less often, and waits out a restart of the site."""
        wait, heard_at = 0.2, time.monotonic()
        while True:
            try:
                yield self.get(answer, path)
                heard_at = time.monotonic()
            except InfraError:
                if time.monotonic() - heard_at > _OUTAGE_SECONDS:
                    raise
            time.sleep(wait := min(wait * 1.15, _LONGEST_WAIT))

    def _call(self, answer: type[T], method: str, path: str, **content: Any) -> T:
        try:
            response = self._client.request(method, f"{self.url}/api/v1/{path}", **content)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise InfraError(f"{self.url} gave no answer: {error}") from None
        try:
            if response.is_success:
                return TypeAdapter(answer).validate_json(response.content)
            problems = Problems.model_validate_json(response.content).problems
        except ValidationError:
            said = f"{self.url} answered {response.status_code} {response.reason_phrase}"
            if response.status_code == 413:  # from a proxy
                raise InputError(f"{said}, so nothing was handed in. Send less.") from None
            if response.is_server_error:
                raise InfraError(f"{said}. Try again.") from None
            raise InputError(f"{said}, and not as Thrice's API does. Check the address.") from None
        raise InputError(*problems, *["Run `thrice login` again."] * (response.status_code == 401))
