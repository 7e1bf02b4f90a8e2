import pytest
from playwright.sync_api import expect, sync_playwright
from programs import program

PATIENCE = 120_000  # milliseconds, for a busy machine


@pytest.fixture(scope="module")
def browser():
    """Not for the session: Playwright keeps an event loop running, which stops asyncio.run."""
    chromium = program("chromium", "your system's package of it")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-gpu", "--disable-quic"]
        )


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page as a file. A script's error, a breach of the policy or a request fails."""
    context = browser.new_context(has_touch=True, offline=True)
    context.set_default_timeout(PATIENCE)
    trouble = []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    context.on("request", lambda to: to.url.startswith(("file:", "data:")) or trouble.append(to))

    def opened(markup, width=1100):
        path = tmp_path / "report.html"
        path.write_text(markup, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield opened
    context.close()
    assert trouble == []
