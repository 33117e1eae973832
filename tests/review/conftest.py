import shutil
import threading
from functools import lru_cache, partial

import pytest
from playwright.sync_api import sync_playwright
from support.reviewing import session_of
from waitress import wasyncore

from egolake.review import images
from egolake.review.app import create_app
from egolake.review.server import listen

# The address bar's popups cost a second of CPU for each page. This list replaces Playwright's own.
UNUSED_FEATURES = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "DialMediaRouteProvider,HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate"
)
# Every test's pages show the same photos, and no test that serves them changes a file.
cached_thumbnail = lru_cache(maxsize=100)(images.thumbnail)


@pytest.fixture
def client(demo_lake):
    return create_app(demo_lake, "token", session_of(demo_lake)).test_client()


@pytest.fixture
def serve(demo_lake, monkeypatch):
    """Starts `egolake review` for a coder, or another application, and gives its link."""
    monkeypatch.setattr(images, "thumbnail", cached_thumbnail)
    running = []

    def serve(coder=None, is_blind=False, make_app=None):
        session = session_of(demo_lake, coder, is_blind)
        server, link = listen(make_app or partial(create_app, demo_lake, session=session))
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return link

    yield serve
    for server, thread in running:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(partial(wasyncore.close_all, server._map))
        thread.join()


@pytest.fixture
def link(serve):
    return serve()


@pytest.fixture(scope="module")
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--disable-background-networking", f"--disable-features={UNUSED_FEATURES}"],
        )


@pytest.fixture
def browser(chromium):
    """Opens a page. A script error, or a request that leaves this machine, fails the test."""
    pages, faults = [], []
    ours = ("http://127.0.0.1:", "blob:")

    def browser():
        page = chromium.new_page(viewport={"width": 1366, "height": 768})
        page.on("pageerror", faults.append)
        page.on("request", lambda it: it.url.startswith(ours) or faults.append(it.url))
        pages.append(page)
        return page

    yield browser
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def page(link, browser):
    return browser()
