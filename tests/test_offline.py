import subprocess
import sys

import openpyxl

# An audit hook sees every socket that Python code makes, ours or a dependency's, from before the first import.
JOURNEY = """
import sys

attempts = []
def watch(event, arguments):
    if event.startswith("socket.") and event != "socket.gethostname":
        attempts.append(event)
        raise OSError("this test allows no sockets")
sys.addaudithook(watch)

from passdown.cli import app
for line in ["demo", "import orders.xlsx", "ask EQP-01", "recall 气压", "brief", "export out", "verify", "status"]:
    assert not app([*line.split(), "--db", "plant.db"], standalone_mode=False)
print("attempts:", attempts)

import socket
try:
    socket.socket()
except OSError:
    print("the hook works")
"""


def test_with_nothing_configured_no_connection_is_opened(tmp_path):
    book = openpyxl.Workbook()
    for row in [["date", "asset", "description"], ["2025-03-02", "EQP-01", "replaced the valve"]]:
        book.active.append(row)
    book.save(tmp_path / "orders.xlsx")
    done = subprocess.run([sys.executable, "-c", JOURNEY], cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert done.stdout.splitlines()[-2:] == ["attempts: []", "the hook works"], done.stderr
