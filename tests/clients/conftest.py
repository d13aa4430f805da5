import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import uv


def _python(version):
    """uv fetches a Python that it cannot find, but does not look among pyenv's inactive ones."""
    if shutil.which("pyenv"):
        found = subprocess.run(["pyenv", "prefix", version], capture_output=True, text=True)
        if not found.returncode:
            return Path(found.stdout.strip(), "bin", "python")
    return version


@pytest.fixture(scope="session")
def scratch_environment(tmp_path_factory):
    """Installs a package where Thrice cannot import it, and gives the folder of its programs."""

    def build(requirement, version=None):
        folder = tmp_path_factory.mktemp("environment")
        python = _python(version) if version else sys.executable
        for words in (
            ["venv", "-p", python, folder],
            ["pip", "install", "-p", folder, requirement],
        ):
            subprocess.run([uv.find_uv_bin(), "-q", *words], check=True)
        return folder / "bin"

    return build
