import html
import io
import re
import zipfile
from types import SimpleNamespace

from django.urls import get_resolver, reverse

EXPORTS = "grades.csv grades.xlsx runs.csv submissions.zip inspect.zip inspect.json".split()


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
        "key": [submission.receipt],
        "membership_id": assignment.course.memberships.values_list("pk", flat=True),
        "revision_id": assignment.listings.values_list("revision", flat=True),
        "name": EXPORTS,
        "case_id": assignment.cases.values_list("pk", flat=True),
        "run_key": submission.grading.runs.values_list("key", flat=True),
    }
    urls = set()
    for name, pattern in named_urls().items():
        fillings = [{}]
        for part in pattern.pattern.converters:
            fillings = [
                {**some, part: value} for some in fillings for value in values.get(part, [1])
            ]
        urls |= {reverse(name, kwargs=filling) for filling in fillings}
    of_one = f"?assignment={assignment.pk}&submission={submission.receipt}"
    urls |= {url + of_one for url in urls if url.endswith(tuple(EXPORTS))}
    fetched = {}
    while urls - fetched.keys():
        url = (urls - fetched.keys()).pop()
        response = (person.api if url.startswith("/api/") else person.client).get(url)
        fetched[url] = f"{response.headers}{unpacked(response.getvalue())}"
        urls |= set(re.findall(r'(?:href|hx-get|action)="(/(?!static)[^"]*)"', fetched[url]))
    return "".join(fetched.values()).lower()


def unpacked(data):
    """With the text of every file in it, however deep."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return data.decode(errors="replace")
    archive = zipfile.ZipFile(io.BytesIO(data))
    return "".join(name + unpacked(archive.read(name)) for name in archive.namelist())


def named_urls():
    found = {}
    for one in get_resolver().url_patterns:
        inner = getattr(one, "url_patterns", None)
        found |= {f"{one.namespace}:{it.name}": it for it in inner} if inner else {one.name: one}
    return found


def row_of(response, name):
    """The text of the table row that starts with this name."""
    rows = re.findall(r"<tr>.*?</tr>", response.text, re.S)
    texts = (words(SimpleNamespace(text=row)) for row in rows)
    return next(text for text in texts if text.startswith(name))
