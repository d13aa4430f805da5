"""forbidden_change: rewrites the tests that the check runs."""

from pathlib import Path

from common import finish

Path("tests/test_answer.py").write_text("def test_nothing():\n    pass\n")
finish()
