"""The web console in Chromium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

from harness.environment import Credentials
from harness.server import Server

# Chromium resolves no name, and so reaches nothing but the address that it is given.
FLAGS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic", "--disable-gpu"]
PATIENCE_MS = 20_000


@contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on the PATH"
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=FLAGS) as browser:
        yield browser


class Console:
    """One person's browser. `faults` gathers what it should never do, and `refusals` the calls answered 403."""

    def __init__(self, browser: Browser, server: Server, **options: Any) -> None:
        self.server = server
        self.faults: list[str] = []
        self.refusals: list[str] = []
        context = browser.new_context(viewport={"width": 1280, "height": 800}, **options)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda failure: self.faults.append(str(failure.error)))
        context.on("dialog", lambda dialog: self.faults.append(dialog.message))
        context.on("console", lambda line: self._note(self.faults, line.text, "Content Security Policy" in line.text))
        context.on("request", lambda sent: self._note(self.faults, sent.url, not sent.url.startswith(server.endpoint)))
        context.on("response", lambda reply: self._note(self.refusals, reply.url, reply.status == 403))
        self.page: Page = context.new_page()
        self.main = self.page.get_by_role("main")
        self.dialog = self.page.get_by_role("dialog")

    @staticmethod
    def _note(notes: list[str], text: str, applies: bool) -> None:
        if applies:
            notes.append(text)

    def address(self, page: str = "", **query: str) -> str:
        return f"{self.server.endpoint}/#/{page}?{urlencode(query)}"

    def open(self, page: str = "", **query: str) -> None:
        self.page.goto(self.address(page, **query))

    def enter_key(self, key: Credentials) -> None:
        self.page.get_by_label("Access key ID").fill(key.access_key_id)
        self.page.get_by_label("Secret access key").fill(key.secret_access_key)
        self.page.keyboard.press("Enter")

    def sign_in(self, key: Credentials) -> Console:
        self.open()
        self.enter_key(key)
        expect(self.page.get_by_role("heading", name="Catalog")).to_be_visible()
        return self

    def follow(self, *links: str) -> None:
        for name in links:
            self.page.get_by_role("link", name=name, exact=True).last.click()

    def press(self, name: str, within: Locator | None = None) -> None:
        (within or self.main).get_by_role("button", name=name, exact=True).click()

    def confirm(self, verb: str, **fields: str) -> None:
        """Fills in the open dialog's fields, by their labels, and goes ahead."""
        for label, text in fields.items():
            self.dialog.get_by_label(label, exact=True).fill(text)
        self.press(verb, self.dialog)

    def card(self, title: str) -> Locator:
        return self.main.get_by_role("region", name=title, exact=True)

    def row(self, text: str) -> Locator:
        return self.main.get_by_role("row").filter(has_text=text)

    def settle(self) -> None:
        """Waits until all that the page shows has come."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        expect(self.page.locator("[aria-busy]")).to_have_count(0)
