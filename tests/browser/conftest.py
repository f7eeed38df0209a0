import pytest

from tests.browser.launching import chromium, serving


@pytest.fixture(scope="session")
def server(command, tmp_path_factory):
    """One dashboard for the whole run, with an empty workspace of its own."""
    with serving(command, tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser, server):
    """A new user's tab on the home page. The test fails if a page crashes or reaches outside."""
    logged = server.log.stat().st_size
    faults = []

    def check_request(request):
        if not request.url.startswith((f"{server.url}/", "data:", "blob:")):
            faults.append(f"request for {request.url}")

    with browser.new_context(viewport={"width": 1280, "height": 1400}, base_url=server.url) as user:
        tab = user.new_page()
        tab.on("request", check_request)
        tab.on("pageerror", lambda error: faults.append(error.message))
        tab.goto("/")
        yield tab
    assert faults == []
    assert "Traceback" not in server.log.read_bytes()[logged:].decode(errors="replace")
