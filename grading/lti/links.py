"""An assignment as an LMS holds it: a link, and a line item."""

from collections.abc import Sequence

from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from courses.assignments.models import Assignment
from grading.lti import tool
from grading.lti.claims import Claims
from grading.lti.models import Platform


def line_item(assignment: Assignment) -> LineItem:
    """The tag finds the one that a deep link made, before anyone has followed that link."""
    item = LineItem().set_tag(f"thrice-{assignment.pk}").set_label(assignment.title)
    return item.set_score_maximum(assignment.points or 1)


def deep_links(
    platform: Platform, claims: Claims, launch_url: str, assignments: Sequence[Assignment | None]
) -> list[str]:
    """The signed answer for each choice. None is the course itself."""
    answer = DeepLink(tool.registration(platform), claims.deployment, claims.deep_link)  # type: ignore[arg-type]
    tokens = []
    for one in assignments:
        link = DeepLinkResource().set_url(launch_url).set_title(one.title if one else "Thrice")
        if one:
            link.set_custom_params({"thrice_assignment": str(one.pk)})
        if one and one.points and claims.deep_link.get("accept_lineitem") is not False:
            link.set_lineitem(line_item(one))
        message = answer.get_message_jwt([link])
        # The library sends a null where the LMS gave no data to send back.
        given = {name: value for name, value in message.items() if value is not None}
        tokens.append(answer.encode_jwt(given))  # type: ignore[no-untyped-call]
    return tokens
