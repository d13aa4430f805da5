import subprocess
import sys
from pathlib import Path

import httpx
import uv

from tests.support.pages import words
from tests.support.site import Site, eventually

CHECKOUT = Path(__file__).parents[2]


def run_uv(*arguments):
    subprocess.run([uv.find_uv_bin(), "--quiet", *arguments], cwd=CHECKOUT, check=True)


def test_a_wheel_installed_elsewhere_builds_its_runtime_and_runs_the_demo(tmp_path):
    run_uv("build", "--wheel", "--out-dir", tmp_path)
    locked = tmp_path / "locked.txt"
    run_uv("export", "--frozen", "--no-dev", "--no-emit-project", "--no-hashes", "-o", locked)
    run_uv("venv", "--python", sys.executable, tmp_path / "env")
    run_uv("pip", "install", "-p", tmp_path / "env", "-c", locked, *tmp_path.glob("*.whl"))

    command = [tmp_path / "env/bin/thrice", "demo"]
    with (
        Site(tmp_path, command, THRICE_CACHE=str(tmp_path / "cache")) as site,
        httpx.Client(base_url=site.url, follow_redirects=True, timeout=60) as client,
    ):
        client.get("/")
        fields = {"login": "ta@example.edu", "password": site.printed(r"password +(\S+)\n")}
        client.post("/sign-in/", data=fields | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
        for static in ("thrice.css", "vendor/bootstrap/bootstrap.min.css"):
            assert client.get(f"/static/{static}").status_code == 200
        assert "What to upload" in client.get("/manual/agents.md").text
        course = words(client.get("/courses/1/"))
        assert "Open Gradebook" in course
        assert "Closed Results released" in course

        eventually(
            lambda: len(site.query("SELECT * FROM grading_score WHERE points >= 0")) == 21,
            seconds=400,
        )
        gradebook = words(client.get("/assignments/1/gradebook/"))
        assert "12 of 12 students submitted" in gradebook
        assert "Birch Sample #1 A 100.00 100 14 of 14" in gradebook
        assert "Hazel Sample #1 A 0.00 0 0 of 14" in gradebook
        assert site.query("SELECT COUNT(DISTINCT digest) FROM grading_submission") == [(17,)]
        suites = words(client.get("/assignments/3/gradebook/"))
        assert "At least eight tasks, three runs each (20)" in suites
        assert "Birch Sample #1 A 100.00 20 5 5 40 15 10 5" in suites
        assert "Traceback" not in site.output
