import os
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from benchproof.files.locks import locked
from support.server import ChatServer
from support.study import Study

# Small arrays gain nothing from threads, which would fight the other tests for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
settings.register_profile("quick", derandomize=True, max_examples=50, deadline=None, database=None)
settings.load_profile("quick")


# A test that needs one of these starts Snakemake, a browser or LaTeX.
SLOW_FIXTURES = {"study", "control", "browser", "wheel", "from_git", "drawn", "paid"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the tests that take seconds each")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        slow = [
            item for item in items if item.get_closest_marker("slow") or SLOW_FIXTURES & {*item.fixturenames}
        ]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]
    # One worker runs the default study at once, and no other waits for it.
    if first := next((item for item in items if "control" in item.fixturenames), None):
        items.sort(key=lambda item: 0 if item is first else 2 if "control" in item.fixturenames else 1)


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(
        report.longrepr[2].removeprefix("Skipped: ") for report in terminalreporter.stats.get("skipped", [])
    )
    for reason, count in reasons.items():
        terminalreporter.write_line(f"{count} skipped: {reason}", yellow=True)


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the published data is not in ../shared/data")
    return folder


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path / "study")


@pytest.fixture(scope="session")
def control(tmp_path_factory):
    """The default study, run once for all tests. They may read it, but must change only a copy."""
    base = tmp_path_factory.getbasetemp()
    study = Study((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "control")
    study.name, output = "control", study.folder / "output.txt"
    with locked(study.folder / "lock"):
        if not output.exists():
            output.write_text(study.run().output)
    study.output = output.read_text()
    return study


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a page with no network. The test fails if the page logs an error or asks for another file."""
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
