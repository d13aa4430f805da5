"""What people do between the LMS and the site, over Django's client."""

import re

import httpx
import jwt
from django.test import Client


def answer(lms, who, browser, **how):
    """The form that the LMS has the browser send."""
    page = httpx.get(browser.get(lms.login_url(who, **how)).url, verify=False).text
    return re.search('action="(.*?)"', page)[1], dict(
        re.findall('name="(.*?)" value="(.*?)"', page)
    )


def launch(lms, who, browser=None, **how):
    browser = browser or Client()
    return browser.post(*answer(lms, who, browser, **how), follow=True)


def signed_in_as(response):
    return getattr(response.wsgi_request.user, "email", None)


def sync(cast, course):
    page = cast.instructor.post("sync-lms", course.pk)
    if "plan" not in page.context:
        return page
    shown = page.context["plan"].fingerprint
    return cast.instructor.post("sync-lms", course.pk, shown=shown, drop="on")


def add_link(lms, title):
    page = launch(lms, "teacher", choose=1)
    token = re.search(rf'value="([^"]+)">{title}', page.text)[1]
    httpx.post(page.context["return_url"], data={"JWT": token}, verify=False).raise_for_status()
    return jwt.decode(token, options={"verify_signature": False})


def role_of(course, name):
    return course.memberships.get(user__email=f"{name}@example.edu").role
