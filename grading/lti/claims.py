"""What an LMS says of a launch and of its people, as far as Thrice goes by it."""

import hashlib
import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, BeforeValidator, Field

from agentcore.text import printable
from courses.rosters.models import Role
from courses.sheets.people import Person, is_email

_LTI = "https://purl.imsglobal.org/spec/lti/claim/"
_GRADES = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
_MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
_DEEP_LINK = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
# Roles in the course. Being a teacher somewhere in the institution is none.
_IN_COURSE = re.compile(r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?([\w#]+)")

Text = Annotated[str, BeforeValidator(lambda given: given or "")]
Name = Annotated[Text, AfterValidator(lambda text: printable(text).strip()[:200])]


def _at(*path: str, default: Any = "") -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class Member(BaseModel, frozen=True, coerce_numbers_to_str=True):
    # The longest that an identity's table holds.
    subject: str = Field(
        validation_alias=AliasChoices("sub", "user_id"), min_length=1, max_length=191
    )
    roles: list[str] = Field(validation_alias=AliasChoices(f"{_LTI}roles", "roles"))
    name: Name = ""
    given_name: Name = ""
    family_name: Name = ""
    email: Name = ""
    student_id: Name = Field(
        "",
        validation_alias=AliasChoices(
            "lis_person_sourcedid", AliasPath(f"{_LTI}lis", "person_sourcedid")
        ),
    )
    status: Text = "Active"

    @property
    def role(self) -> Role | None:
        """A TA is an Instructor too, to an LMS."""
        held = {found[1] for role in self.roles if (found := _IN_COURSE.fullmatch(role))}
        if any("TeachingAssistant" in one or one.endswith("Grader") for one in held):
            return Role.TA
        principal = {one.partition("#")[0] for one in held}
        if "Instructor" in principal:
            return Role.INSTRUCTOR
        return Role.STUDENT if "Learner" in principal and "Mentor" not in principal else None

    def person(self, provider: str) -> Person:
        """An LMS may keep addresses to itself. Then one is made up, at which no mail arrives."""
        made_up = hashlib.sha256(self.subject.encode()).hexdigest()[:16]
        email = self.email.lower() if is_email(self.email) else f"{made_up}@{provider}.invalid"
        name = self.name or f"{self.given_name} {self.family_name}".strip()[:200]
        return Person(email, name, student_id=self.student_id)


class Claims(Member, frozen=True):
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = Field(
        validation_alias=f"{_LTI}message_type"
    )
    deployment: str = Field(validation_alias=f"{_LTI}deployment_id")
    context: str = Field(
        validation_alias=AliasPath(f"{_LTI}context", "id"), min_length=1, max_length=255
    )
    title: Name = _at(f"{_LTI}context", "title")
    assignment: Text = _at(f"{_LTI}custom", "thrice_assignment")
    members_url: Text = _at(_MEMBERS, "context_memberships_url")
    line_items_url: Text = _at(_GRADES, "lineitems")
    line_item_url: Text = _at(_GRADES, "lineitem")
    scopes: list[str] = _at(_GRADES, "scope", default=[])
    deep_link: dict[str, Any] = _at(_DEEP_LINK, default={})

    @property
    def is_deep_link(self) -> bool:
        return self.kind == "LtiDeepLinkingRequest"
