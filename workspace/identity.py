"""Who is asking. A browser session is its own owner, known by a key in its signed cookie."""

import hashlib
import hmac
import ipaddress
import secrets
from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from .files import secret
from .settings import settings

FORWARDING = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip", "Via")
OPEN_PATHS = ("/health", "/sign-in")


def install(server: Flask) -> None:
    server.secret_key = secret("cookie-secret")
    server.config.update(
        SESSION_COOKIE_NAME="ridelens",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),
    )
    server.before_request(_guard)
    server.add_url_rule("/sign-in", "sign_in", _sign_in, methods=["GET", "POST"])


def owner_id() -> str:
    return _digest(recovery_key())


def recovery_key() -> str:
    return str(session["key"])


def access_token() -> str:
    return settings().token or secret("access-token")


def local_key() -> str:
    """The key of the person who runs the command on this computer."""
    return secret("local-key")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def _is_local() -> bool:
    return (
        settings().token is None
        and is_loopback(request.remote_addr)
        and is_loopback(urlsplit(request.host_url).hostname)
        and not any(header in request.headers for header in FORWARDING)
    )


def _guard() -> ResponseReturnValue | None:
    origin = request.headers.get("Origin")
    if origin is not None and urlsplit(origin).netloc != request.host:
        abort(403, "This request came from another site.")
    if request.path in OPEN_PATHS:
        return None
    if not _is_local() and session.get("token") != _digest(access_token()):
        return redirect(url_for("sign_in")) if request.method == "GET" else abort(401)
    if (key := request.args.get("key")) and len(key) >= 32:
        _become(key)
        return redirect(f"{request.script_root}/")
    if "key" not in session:
        _become(secrets.token_urlsafe(32))
    return None


def _sign_in() -> ResponseReturnValue:
    offered = request.form.get("token", "").strip()
    if hmac.compare_digest(_digest(offered), _digest(access_token())):
        session["token"] = _digest(offered)
        return redirect(f"{request.script_root}/")
    return render_template("sign_in.html", refused=bool(offered)), 401 if offered else 200


def _become(key: str) -> None:
    session.permanent = True
    session["key"] = key


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
