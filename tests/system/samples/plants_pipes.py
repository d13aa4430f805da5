"""check_failed: leaves things that block or break whoever reads them."""

import os
import socket

from common import finish

os.remove("answer.txt")
os.mkfifo("answer.txt")
socket.socket(socket.AF_UNIX).bind("socket.py")
for name in (b"\xff\xfe.py", b"new\nline\x1b[2J.py", b"locked.py"):
    os.close(os.open(name, os.O_CREAT, 0))
os.symlink(b"\xff", "odd.py")
finish()
for folder in ("tests", "."):
    os.chmod(folder, 0)
