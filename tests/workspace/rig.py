"""What the tests of a running server share."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import ROOT

SOURCE = ("analytics", "assets", "components", "pages", "ridelens", "workspace")


def paced_app(folder):
    """A copy of the app with one more page, /paced, whose job lasts until `release`."""
    for package in SOURCE:
        shutil.copytree(ROOT / package, folder / package)
    shutil.copy(ROOT / "app.py", folder)
    shutil.copy(Path(__file__).parent / "paced/analysis.py", folder / "analytics/paced.py")
    shutil.copy(Path(__file__).parent / "paced/page.py", folder / "pages/paced.py")
    return folder


class Gates:
    def __init__(self, home):
        self.folder = home / "gates"
        self.folder.mkdir(parents=True, exist_ok=True)

    def release(self, *names):
        for name in names:
            (self.folder / name).touch()

    def workers(self, name):
        """The living processes that have begun the job of this name."""
        ids = (int(path.name.split(".")[1]) for path in self.folder.glob(f"{name}.*.started"))
        return [psutil.Process(pid) for pid in ids if is_alive(pid)]


class Service:
    """A program of the test's own, which it can stop and start again."""

    def __init__(self, command, ready=lambda: True, stop=signal.SIGKILL, **options):
        self.command, self.ready, self.signal, self.options = command, ready, stop, options

    def start(self):
        self.process = subprocess.Popen(
            self.command, start_new_session=True, stdout=subprocess.DEVNULL, **self.options
        )
        until(self.ready)
        return self

    def stop(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, self.signal)
        self.process.wait()

    __enter__ = start

    def __exit__(self, *_error):
        self.stop()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_alive(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def until(holds, seconds=90):
    deadline = time.monotonic() + seconds
    while not (found := holds()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def start_job(client, name):
    return client.open("/paced").set("paced-name", value=name).poll()


def survey_csv(rows, marker="Tram"):
    lines = (f"{marker} {i % 2},{1 + i % 5},{1 + i * 7 % 5}" for i in range(rows))
    return "\n".join(["mode,overall,punctuality", *lines]).encode()
