import shutil
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report with no network. The test fails if the page logs an error or asks for another file."""
    context, events = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"]), []

    def open_page(report, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("request", lambda asked: asked.url.startswith(report.as_uri()) or events.append(asked.url))
        page.goto(report.as_uri())
        page.events = events
        return page

    yield open_page
    context.close()
    assert events == []


@pytest.fixture
def barriers():
    """What axe-core finds in a page as it stands."""
    if not (axe := Path(sys.prefix, "node_modules/axe-core/axe.min.js")).exists():
        pytest.skip("axe-core is not installed: `make test` fetches it with npm")

    def found(page):
        page.evaluate(axe.read_text())
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        return {each["id"]: [node["html"][:200] for node in each["nodes"][:3]] for each in violations}

    return found
