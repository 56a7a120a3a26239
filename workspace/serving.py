"""Serves the app from the command line."""

import webbrowser

import waitress
from flask import Flask

from .identity import access_token, is_loopback, local_key
from .settings import settings


def serve(server: Flask, host: str = "127.0.0.1", port: int = 8050, browser: bool = False) -> None:
    # Waitress would drop forwarding headers, and local mode must see them to refuse a proxy.
    listening = waitress.create_server(
        server, host=host, port=port, threads=8, clear_untrusted_proxy_headers=False
    )
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
    if is_loopback(host) and settings().token is None:
        address += f"?key={local_key()}"
    elif settings().token is None:
        print(f"Access token: {access_token()}")
    print(f"RideLens is at {address}", flush=True)
    if browser:
        webbrowser.open(address)
    listening.run()
