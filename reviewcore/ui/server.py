"""What surrounds the pages: who may connect, what starts up, and what a failure shows."""

import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from reviewcore.review import InputError
from reviewcore.ui.escaping import as_markdown

LOCAL_HOSTS = ("127.0.0.1", "localhost")
# The browser itself then refuses to fetch from, or send to, anywhere else.
CONTENT_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"
)


class SameOriginOnly:
    """Refuses requests that other sites' pages make, and keeps our pages from making any.

    Streamlit would check a foreign Origin by asking an outside service for this computer's address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = CONTENT_POLICY
            await send(message)

        headers = Headers(raw=list(scope.get("headers", ())))
        if "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host"):
            await PlainTextResponse("Invalid origin", status_code=403)(scope, receive, send)
        else:
            await self.app(scope, receive, send_with_policy)


MIDDLEWARE = (
    Middleware(TrustedHostMiddleware, allowed_hosts=LOCAL_HOSTS, www_redirect=False),
    Middleware(SameOriginOnly),
)


def _warm_up() -> None:
    """Loads the models and scores the sample while the user is still reading the first page."""
    from reviewcore.ui.results import sample_results

    sample_results()


@asynccontextmanager
async def lifespan(_app: st.App) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, daemon=True).start()
    if not st.get_option("server.headless"):
        url = f"http://127.0.0.1:{st.get_option('server.port')}"
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    yield


def show_error(error: Exception) -> bool:
    """One plain message in place of a traceback, which Streamlit still logs to the terminal."""
    message = (
        str(error)
        if isinstance(error, InputError)
        else "This page could not finish. Try the last step again. "
        "The terminal that runs reviewcore has the details."
    )
    st.error(as_markdown(message), icon=":material/error:")
    return True
