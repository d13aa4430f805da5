import html
import io
import re
import zipfile
from types import SimpleNamespace

from django.urls import get_resolver, reverse


def words(response):
    """A page's text, as a reader sees it."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def invitation(response, email):
    return re.search(rf'data-link="([^"]+)"[^>]*for {re.escape(email)}"', response.text)[1]


def items(response):
    """The rubric items on a submission's page."""
    return {item.id: item for item in response.context["shown"].items}


def everything_fetchable(person, assignment, submission):
    """Every URL with every id that exists, and then every link on the pages that came back."""
    values = {
        "course_id": [assignment.course_id],
        "assignment_id": [assignment.pk],
        "version_id": [assignment.task_set_version_id or 1],
        "receipt": [submission.receipt],
        "membership_id": assignment.course.memberships.values_list("pk", flat=True),
        "revision_id": assignment.listings.values_list("revision", flat=True),
        "name": ["grades.csv", "grades.xlsx", "runs.csv", "submissions.zip"],
        "case_id": assignment.cases.values_list("pk", flat=True),
        "run_key": submission.grading.runs.values_list("key", flat=True),
    }
    urls = set()
    for pattern in get_resolver().url_patterns:
        fillings = [{}]
        for name in pattern.pattern.converters:
            fillings = [
                {**some, name: value} for some in fillings for value in values.get(name, [1])
            ]
        urls |= {reverse(pattern.name, kwargs=filling) for filling in fillings}
    fetched = {}
    while urls - fetched.keys():
        url = (urls - fetched.keys()).pop()
        response = person.client.get(url)
        body = response.getvalue()
        if zipfile.is_zipfile(io.BytesIO(body)):
            archive = zipfile.ZipFile(io.BytesIO(body))
            body += b"".join(map(archive.read, archive.namelist()))
        fetched[url] = f"{response.headers}{body.decode(errors='replace')}"
        urls |= set(re.findall(r'(?:href|hx-get|action)="(/[^"]*)"', fetched[url]))
    return "".join(fetched.values()).lower()


def row_of(response, name):
    """The text of the table row that starts with this name."""
    rows = re.findall(r"<tr>.*?</tr>", response.text, re.S)
    texts = (words(SimpleNamespace(text=row)) for row in rows)
    return next(text for text in texts if text.startswith(name))
