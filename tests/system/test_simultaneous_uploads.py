from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.files import WORKING, task_files, working_then
from tests.support.site import Instructor, Site, eventually


def test_simultaneous_uploads_cannot_beat_a_limit(tmp_path):
    with Site(tmp_path) as site, ThreadPoolExecutor(12) as threads:
        person, together = Instructor(site), Barrier(12)
        person.publish(task_files(), total_limit=2)
        person.post("/courses/1/view-as/")

        def upload(number):
            together.wait()
            return person.post("/assignments/1/", {"agent": ("agent.py", f"{WORKING}# {number}")})

        pages = list(threads.map(upload, range(12)))
        assert sum("limit of 2 attempts" in page.text for page in pages) == 10
        assert site.query("SELECT number FROM grading_submission ORDER BY 1") == [(1,), (2,)]


def test_a_hundred_uploads_at_once_during_grading(tmp_path):
    with Site(tmp_path) as site, ThreadPoolExecutor(100) as threads:
        staff, together = Instructor(site), Barrier(100)
        staff.publish(task_files(public=1), trials=1)
        students = site.students(100)
        staff.submit({"agent.py": working_then("import time; time.sleep(1)")})
        eventually(lambda: site.query("SELECT 1 FROM grading_run WHERE state <> 'queued'"))

        def upload(student):
            together.wait()
            return student.submit({"agent.py": f"{WORKING}# {id(student)}"})

        assert len(set(threads.map(upload, students))) == 100
        graded = "SELECT COUNT(*) FROM grading_grade WHERE points = 100"
        eventually(lambda: site.query(graded) == [(101,)])
        assert "locked" not in site.output and "Traceback" not in site.output, site.output
