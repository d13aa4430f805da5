"""The site's own settings, on a data folder that is thrown away."""

import os
import tempfile

_data = tempfile.TemporaryDirectory(prefix="thrice-tests-")
os.environ["THRICE_DATA"] = _data.name

from grading.site.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
RETRY_SECONDS = 0
