import re

from django.test import Client

from courses.models import Token
from tests.support.files import WORKING, working_then, zipped
from tests.support.pages import items


def me(secret):
    return Client().get("/api/v1/me", headers={"Authorization": f"Bearer {secret}"})


def test_a_token_is_shown_once_and_can_be_revoked(cast, course):
    secret = cast.student.post("account", name="Laptop").context["secret"]
    assert secret not in cast.student.get("account").text + str(Token.objects.values().get())
    assert [(one["name"], one["role"]) for one in me(secret).json()["courses"]] == [
        ("Agents", "student")
    ]
    assert me(secret[:-1]).status_code == 401
    page = cast.student.get("account")
    assert "last used" in page.text
    digest = re.search(r'name="revoke" value="(\w+)"', page.text)[1]
    cast.classmate.post("account", revoke=digest)
    assert me(secret).status_code == 200
    cast.student.post("account", revoke=digest)
    assert me(secret).json() == {"problems": ["The token is missing, wrong or revoked."]}


def test_an_upload_is_graded_and_told_as_on_its_page(cast, assignment, work):
    source = working_then("open('settings.txt', 'w')").encode()
    made = cast.student.call("post", "submit", assignment.pk, file=("agent.py", source))
    assert made.status_code == 201
    receipt = made.json()["receipt"]
    assert made.json().items() >= {"state": "grading", "runs": 2, "report": None}.items()
    work()
    told = cast.student.call("get", "submission", receipt).json()
    assert told.items() >= {"state": "finished", "hidden": None, "points": None}.items()
    assert (told["report"]["tasks"], told["report"]["runs_passed"]) == (1, 0)
    failure = told["report"]["failures"][0]
    run = cast.student.api.get(failure["transcript"]).json()
    assert (run["task"], run["detail"]) == ("open-task", failure["detail"])
    assert run["transcript"]["messages"]

    assert "can still upload" in cast.instructor.call("post", "release", assignment.pk).text
    cast.instructor.call("post", "release", assignment.pk, while_open=True)
    told = cast.student.call("get", "submission", receipt).json()
    on_the_page = items(cast.student.get("submission", receipt))["rate"]
    assert (told["points"], told["hidden"]["runs"]) == (0, 2)
    assert told["items"][0]["evidence"] == on_the_page.evidence


def test_the_pages_rules_hold(cast, publish, settings):
    assignment = publish(total_limit=1)

    def upload(source, name="agent.py"):
        response = cast.student.call("post", "submit", assignment.pk, file=(name, source))
        return response.status_code, response.text

    assert re.search("400.*broken archive", str(upload(b"x", "agent.zip")))
    assert upload(WORKING.encode())[0] == upload(WORKING.encode())[0] == 201
    assert re.search("400.*limit of 1 attempt", str(upload(WORKING.encode() + b"#")))
    settings.UPLOAD_LIMITS = settings.UPLOAD_LIMITS.model_copy(update={"upload_mb": 1})
    assert re.search("413.*problems.*past the limit", str(upload(bytes(3 * 2**20))))


def test_staff_read_grades_and_change_them(cast, assignment, submit, finish):
    receipt = str(submit(assignment).receipt)
    finish()

    def grades():
        return {one["name"]: one for one in cast.ta.call("get", "grades", assignment.pk).json()}

    assert grades()["Student"].items() >= {"points": 100, "submission": receipt}.items()
    assert grades()["Classmate"].items() >= {"points": None, "status": "missing"}.items()
    ids = assignment.pk, grades()["Classmate"]["student"]
    cast.ta.call("put", "override", *ids, points=12.345, reason="Shown in person")
    assert cast.ta.call("put", "override", *ids, score=45, reason="A slip").status_code == 400
    assert grades()["Classmate"]["points"] == 12.35
    assert cast.classmate.call("get", "assignment", assignment.pk).json()["grade"] is None
    cast.ta.call("put", "extension", *ids, due_at="2100-01-01T12:00:00Z")
    (own,) = cast.classmate.call("get", "assignments", assignment.course_id).json()
    assert own["due_at"] == "2100-01-01T13:00:00+01:00"
    for vague in ("2100-01-01T12:00:00", "9999-12-31T23:59:59-12:00"):
        assert cast.ta.call("put", "extension", *ids, due_at=vague).status_code == 400


def test_an_upload_starts_as_was_last_chosen_on_the_page(cast, assignment, work):
    source = "open('agent.log', 'w').write('x')\n" + WORKING
    cast.student.post("assignment", assignment.pk, agent=("agent.py", source), ignore="agent.log")
    again = ("agent.py", f"{source}# Changed.".encode())
    assert "for: ignore" in cast.student.call("post", "submit", assignment.pk, file=again).text
    work()
    assert assignment.grades.values_list("submission__number", "points").get() == (2, 100)
    own = ("work.zip", zipped({"hw/agent.py": source, "hw/agent.yaml": "ignore: [logs/]"}))
    assert cast.student.call("post", "submit", assignment.pk, file=own).json()["notes"] == []
