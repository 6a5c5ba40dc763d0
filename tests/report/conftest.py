import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a report with no network. The test fails if the page logs an error or asks for another file."""
    context, events = browser.new_context(offline=True), []

    def open_page(report, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: events.append(message.text))
        page.on("pageerror", lambda error: events.append(error.message))
        page.on("request", lambda asked: asked.url == report.as_uri() or events.append(asked.url))
        page.goto(report.as_uri())
        page.events = events
        return page

    yield open_page
    context.close()
    assert events == []
