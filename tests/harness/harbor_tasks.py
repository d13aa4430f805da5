"""Harbor tasks, built from dictionaries of text."""

TEST = """\
#!/bin/bash
if pytest --ctrf /logs/verifier/ctrf.json /tests/test_outputs.py -rA; then
  echo 1 > /logs/verifier/reward.txt
else
  echo 0 > /logs/verifier/reward.txt
fi
"""
TASK = {
    "instruction.md": "<!-- a canary -->\n\nSet the timeout in /app/settings.txt to 30.\n",
    "task.toml": 'version = "1.0"\n[agent]\ntimeout_sec = 600.0\n',
    "environment/Dockerfile": "FROM ubuntu:24.04\n\nWORKDIR /app\nCOPY settings.txt .\n",
    "environment/settings.txt": "name=demo\ntimeout=10\n",
    "solution/solve.sh": "#!/bin/bash\nsed -i s/=10/=30/ /app/settings.txt\n",
    "tests/test.sh": "#!/bin/bash\ngrep -qx timeout=30 /app/settings.txt\n"
    "echo $((! $?)) > /logs/verifier/reward.txt\n",
}
# Its tests import what the agent wrote.
WITH_PYTEST = {
    "instruction.md": "Write double(n) in /app/sums.py.",
    "solution/solve.sh": "cp /solution/sums.py /app/",
    "solution/sums.py": "def double(n):\n    return 2 * n\n",
    "tests/test.sh": TEST,
    "tests/test_outputs.py": "import sys\nsys.path.append('/app')\nfrom sums import double\n"
    "def test_double():\n    assert double(4) == 8\n",
}


def harbor_files(name="timeout", changes=None):
    files = TASK | (changes or {})
    return {f"{name}/{path}": content for path, content in files.items() if content is not None}
