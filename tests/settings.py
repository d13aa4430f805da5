"""The site's own settings, on a data folder that is thrown away."""

import os
import tempfile

_data = tempfile.TemporaryDirectory(prefix="thrice-tests-")
os.environ["THRICE_DATA"] = _data.name
os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"  # The tests' own OpenID provider has no TLS.
if "THRICE_TEST_SERVICES" in os.environ:
    os.environ["STORAGE_URL"] = os.environ["STORAGE_URL"].replace("?", f"/{os.getpid()}?")
else:
    # They may name a real site.
    for _name in ("DATABASE_URL", "REDIS_URL", "STORAGE_URL"):
        os.environ.pop(_name, None)

from grading.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RETRY_SECONDS = 0
CORES, WORKER_SLOTS = 4, 32
