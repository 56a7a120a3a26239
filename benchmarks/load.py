"""Thirty users at once, each with a survey of their own, while long jobs run.

    python -m benchmarks.load [--seconds 300] [--users 30] [--gunicorn]

Each user uploads a survey, then goes from page to page, reading each for a few seconds and now and
then choosing another wave. A page's time is that of all its callbacks, made one after another. One
more user keeps asking for long jobs on a large survey. The users run on the server's own cores.
"""

import argparse
import random
import re
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import psutil

from analytics.examples.city import QUARTERS, simulate_city
from benchmarks.__main__ import cells
from benchmarks.harness import Row
from tests.client import Client
from tests.support import running

PAGES = ("/briefing", "/dashboard", "/model", "/effects", "/groups", "/segments")
READING_SECONDS = (4, 12)
GUNICORN = "-m gunicorn -b 127.0.0.1:{port} -w 2 --threads 16 --no-control-socket app:server"


@dataclass
class Tally:
    over: threading.Event = field(default_factory=threading.Event)
    cached: list = field(default_factory=list)
    first: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    strangers: int = 0
    long_job: bool = False
    megabytes: list = field(default_factory=list)


def survey_of(user, riders):
    """The user's number is in a question and in answers, so that any result shows whose it is."""
    survey = simulate_city(riders, seed=100 + user)
    labels = {question.name: question.label for question in survey.codebook.questions}
    labels["punctuality"] += f" in town{user}x"
    answers = survey.answers.assign(line=survey.answers.line.astype(str) + f" of town{user}x")
    return answers.rename(columns=labels).to_csv(index=False).encode()


def check(client, user, tally):
    tally.strangers += bool(set(re.findall(r"town(\d+)x", client.text)) - {str(user)})
    if client.notices or "error-notice" in client.text or '"retry"' in client.text:
        tally.errors.append(f"{client.props['url']['pathname']}: {client.notices or 'a notice'}")
        client.notices.clear()


def browse(address, user, survey, tally):
    chance, seen = random.Random(user), set()
    tally.over.wait(chance.uniform(0, READING_SECONDS[1]))
    client = Client(address).upload(f"town{user}x.csv", survey)
    project = query = client.query
    while not tally.over.is_set():
        if chance.random() < 0.03:
            query = f"{project}&wave={chance.choice(QUARTERS)}"
        page, start, beside_a_job = chance.choice(PAGES), time.perf_counter(), tally.long_job
        client.open(page, query)
        if (page, query) not in seen:
            tally.first.append(time.perf_counter() - start)
        elif beside_a_job:
            tally.cached.append(time.perf_counter() - start)
        seen.add((page, query))
        check(client, user, tally)
        tally.over.wait(chance.uniform(*READING_SECONDS))


def hog(address, user, survey, tally):
    """Asks for more long jobs than there are workers, on ever new filters."""
    client = Client(address).upload("large.csv", survey)
    project, weight = client.query, 0.0
    while not tally.over.is_set():
        for _ in range(4):
            weight += 0.002
            heavier = f'&filter={{"column":"Weight","above":{weight}}}'
            client.open("/scales", project + heavier, wait=False)
        while client.poll().busy and not tally.over.wait(0.15):
            tally.long_job = True
        tally.long_job = False
        check(client, user, tally)


def watch_memory(server, tally):
    while not tally.over.wait(1):
        with suppress(psutil.NoSuchProcess):
            family = [server, *server.children(recursive=True)]
            tally.megabytes.append(sum(process.memory_info().rss for process in family) / 1e6)


def measure(seconds=60, users=30, gunicorn=False):
    surveys = [survey_of(user, 1500 + 100 * user) for user in range(users)]
    large, tally = survey_of(users, 100_000), Tally()
    command = [sys.executable, *GUNICORN.split()] if gunicorn else None
    with (
        tempfile.TemporaryDirectory() as home,
        tempfile.TemporaryFile() as log,
        running(home, command, output=log) as address,
        ThreadPoolExecutor(users + 2) as pool,
    ):
        work = [pool.submit(browse, address, *pair, tally) for pair in enumerate(surveys)]
        work.append(pool.submit(hog, address, users, large, tally))
        work.append(pool.submit(watch_memory, psutil.Process(address.process.pid), tally))
        time.sleep(seconds)
        tally.over.set()
        tally.errors += [repr(error) for done in work if (error := done.exception())]

    for case, times, within in (("Cached", tally.cached, 0.3), ("First", tally.first, None)):
        if times:
            note = f"{len(times):,} views, median {1000 * np.median(times):,.0f} ms"
            yield Row(
                f"{case} view, 95th percentile", np.percentile(times, 95), within=within, note=note
            )
    fifths = ", ".join(f"{part.max():,.0f}" for part in np.array_split(tally.megabytes, 5))
    yield Row(
        f"{users} users",
        seconds,
        note=f"{len(tally.errors)} errors; {tally.strangers} pages with another user's data; "
        f"peak MB of all processes in each fifth of the run: {fifths}",
    )
    if tally.errors or tally.strangers:
        raise SystemExit(f"The run failed: {sorted(set(tally.errors))}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--users", type=int, default=30)
    parser.add_argument(
        "--gunicorn", action="store_true", help="two web processes, as in the image"
    )
    for row in measure(**vars(parser.parse_args())):
        print(" | ".join(filter(None, cells(row))))
