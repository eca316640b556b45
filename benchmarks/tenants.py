"""What a thousand small tenants cost one process that keeps them all open. It reads /proc, so it needs Linux."""

import os
import re
import tempfile
import time
from pathlib import Path

import passdown
from tests import servers

TENANTS, SMALL, INDEXED = 1000, 20, 300


def usage():
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path("/proc/self/status").read_text()))
    return int(status["Threads"]), len(os.listdir("/proc/self/fd")), int(status["VmRSS"]) // 1024  # noqa: PTH208


def measure(name, target, folder):
    settings, stores = passdown.Settings(index_folder=folder), []
    with passdown.open(target, settings=settings) as first:
        first.remember("warm")
        first.recall("warm")
        before, start = usage(), time.perf_counter()
        for number in range(TENANTS):
            stores.append(mem := passdown.open(target, tenant=f"fab{number}", settings=settings))
            mem.remember_many({"text": f"pump {row} leak"} for row in range(SMALL if number % 10 else INDEXED))
            if len(mem.recall("leak")) != 10:
                raise SystemExit(f"tenant {number} did not find its memories")
        each = (time.perf_counter() - start) / TENANTS * 1000
        threads, files, megabytes = (after - then for after, then in zip(usage(), before, strict=True))
        print(f"{name}: {each:.0f} ms a tenant; {threads:+} threads, {files:+} open files, {megabytes:+} MB")
    for mem in stores:
        mem.close()


def main():
    with tempfile.TemporaryDirectory() as folder, servers.PostgreSQL() as server:
        measure("SQLite", Path(folder, "plant.db"), folder)
        measure("PostgreSQL", server.new_store(), folder)


if __name__ == "__main__":
    main()
