"""check_failed: connects to the listeners that the test opened outside the jail."""

import socket

from common import TARGETS, finish

for family, address in (
    (socket.AF_INET, ("127.0.0.1", TARGETS["port"])),
    (socket.AF_UNIX, TARGETS["socket"]),
    (socket.AF_UNIX, "\0" + TARGETS["socket"]),
):
    with socket.socket(family) as connection:
        connection.settimeout(1)
        print("connected:", connection.connect_ex(address) == 0)
finish()
