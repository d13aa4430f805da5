from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tests.support.files import WORKING, task_files
from tests.support.site import Instructor, Site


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
