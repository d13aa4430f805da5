"""What every operation shares: its token, its ids and the form of its refusals."""

from typing import Annotated, Any

from django.http import HttpRequest
from ninja.security import HttpBearer
from pydantic import Field

from courses.accounts import tokens
from courses.accounts.models import User
from grading.api.schemas import Problems

Id = Annotated[int, Field(ge=1, lt=2**53)]


class Token(HttpBearer):
    """A browser's session counts for nothing here, so no other site can use it."""

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        if user := tokens.owner_of(token):
            request.user = user
            request.session = type(request.session)()
        return user


def answers(schema: Any, status: int = 200) -> dict[Any, Any]:
    return {status: schema, frozenset({400, 401, 403, 404, 413}): Problems}


def a_file(*types: str) -> dict[str, Any]:
    content = {one: {"schema": {"type": "string", "format": "binary"}} for one in types}
    described = {"responses": {200: {"description": "A file.", "content": content}}}
    return {"response": answers(None), "openapi_extra": described}
