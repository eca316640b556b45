"""Commits per second on PostgreSQL for 1 and 64 tenants, beside bare one-row inserts on the same server."""

import itertools
import statistics
import time
from concurrent.futures import ProcessPoolExecutor

import psycopg

import passdown
from benchmarks.durability import processes
from tests import servers

WRITERS, SECONDS, RUNS = 8, 4, 3
TEXT = "ETCH-03 RF reflected power high; retuned the matcher and ran a seasoning wafer"


def _rate(write, start):
    write(-1)
    time.sleep(max(start - time.time(), 0))
    count = 0
    while time.time() < start + SECONDS:
        write(count)
        count += 1
    return count / SECONDS


def _bare(url, writer, tenants, start):
    with psycopg.connect(url, autocommit=True) as connection:
        return _rate(lambda _: connection.execute("INSERT INTO bare (text) VALUES (%s)", [TEXT]), start)


def _passdown(url, writer, tenants, start):
    names = [f"fab{number}" for number in range(writer, tenants, WRITERS)] if tenants > 1 else ["fab"]
    stores = itertools.cycle([passdown.open(url, tenant=name) for name in names])
    return _rate(lambda number: next(stores).remember(TEXT, ref=f"{writer}-{number}"), start)


def measure(server, writer, tenants):
    url = server.new_store()
    with psycopg.connect(url, autocommit=True) as connection, passdown.open(url):
        connection.execute("CREATE TABLE bare (id bigserial PRIMARY KEY, text text)")
    with ProcessPoolExecutor(WRITERS, processes) as pool:
        start = time.time() + 6  # time for every writer to connect
        return sum(each.result() for each in [pool.submit(writer, url, n, tenants, start) for n in range(WRITERS)])


def main():
    cases = {"bare inserts": (_bare, 1), "1 tenant": (_passdown, 1), "64 tenants": (_passdown, 64)}
    with servers.PostgreSQL() as server:
        runs = [{name: measure(server, *case) for name, case in cases.items()} for _ in range(RUNS)]
    rates = {name: statistics.median(run[name] for run in runs) for name in cases}
    for name, rate in rates.items():
        print(f"{name:13} {rate:7,.0f} commits/s  {rate / rates['bare inserts']:.3f} of bare")


if __name__ == "__main__":
    main()
