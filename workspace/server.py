"""The Flask server under the pages."""

from flask import Flask
from threadpoolctl import threadpool_limits

from . import identity, uploads


def create_server() -> Flask:
    server = Flask(__name__, static_folder=None)
    identity.install(server)
    uploads.install(server)
    threadpool_limits(1)  # BLAS threads cost more than they save, and starve other requests
    return server
