import csv
import io
import re

from playwright.sync_api import expect

from reviewcore import Workspace
from tests.browser.launching import serving, settle

MARKUP = "**b** ![x](/x.png) <img src=/y.png> :red[c] www.example.com"
FILE_NAME = "<img src=z.png> *shop*.csv"
NOTE = "keeps six excuses"
SUBJECTS = ("kettle", "toaster", "blender", "whisk", "grater", "teapot")
# Longer than the time within which the page takes two presses for one.
PAUSE_MS = 400


def export():
    file = io.StringIO()
    csv.writer(file).writerows(
        [
            ("id", "rating", "product", "reviewer", "title", "text"),
            *(
                (n, 1 + n % 5, MARKUP, MARKUP, MARKUP, f"=1+1 My {thing} lasted a year. {MARKUP}")
                for n, thing in enumerate(SUBJECTS, 1)
            ),
        ]
    )
    return {"name": FILE_NAME, "mimeType": "text/csv", "buffer": file.getvalue().encode()}


def assert_all_text(page):
    settle(page)
    main = page.get_by_test_id("stMain")
    expect(main.locator("img, a[href*='example.com']")).to_have_count(0)
    expect(main.locator("strong", has_text=re.compile("^b$"))).to_have_count(0)


def standing(server):
    with Workspace(server.workspace) as workspace:
        [collection] = workspace.collections()
        decided = [item for item in collection.items() if item.status != "open"]
    return {i.review.text: (i.status, i.decision.reason, i.decision.note) for i in decided}


def test_import_decide_by_keyboard_undo_restart_and_find_everything(browser, command, tmp_path):
    with browser.new_context(viewport={"width": 1280, "height": 800}) as user:
        page = user.new_page()
        text, last = page.locator(".rc-text").first, page.locator(".rc-last")

        def button(name):
            return page.get_by_role("button", name=name)

        def on_screen():
            settle(page)
            page.wait_for_timeout(PAUSE_MS)
            return text.text_content()

        with serving(command, tmp_path) as server:
            page.goto(f"{server.url}/import_reviews")
            expect(button("Use the made-up sample")).to_be_enabled()
            settle(page)
            page.locator("input[type=file]").set_input_files(export())
            expect(page.locator(".rc-title")).to_have_text(FILE_NAME)
            expect(button("Import 6 reviews")).to_be_visible()
            page.get_by_label("Your name").fill("night shift")
            page.get_by_label("Your name").press("Enter")
            button("Import 6 reviews").click()
            expect(page.get_by_text("6 new, 0 changed").first).to_be_visible()
            assert_all_text(page)
            expect(button("Cancel scoring")).to_have_count(0, timeout=120_000)
            button("Open the queue").click()

            expect(page.locator(".rc-title")).to_have_text(MARKUP)
            expect(page.locator(".rc-verdict")).to_be_visible()
            assert_all_text(page)
            for part in (text, button("Remove as fake")):
                expect(part).to_be_in_viewport(ratio=1)

            removed = on_screen()
            page.keyboard.press("x")
            page.keyboard.press("x")
            expect(text).not_to_have_text(removed)

            kept = on_screen()
            page.get_by_label("Note").press_sequentially(NOTE)
            page.keyboard.press("Enter")
            assert on_screen() == kept
            page.keyboard.down("k")
            expect(text).not_to_have_text(kept)
            undone = on_screen()
            page.keyboard.down("k")  # still held, so the browser marks it as a repeat
            page.keyboard.up("k")
            assert on_screen() == undone

            page.keyboard.press("e")
            expect(last).to_contain_text("Escalated")
            on_screen()
            page.keyboard.press("u")
            expect(text).to_have_text(undone)

            on_screen()
            page.get_by_role("combobox", name="Reason").click()
            page.get_by_role("option", name="Posted more than once").click()
            expect(button("Keep")).to_be_disabled()
            on_screen()
            page.keyboard.press("e")
            expect(last).to_contain_text("Posted more than once")
            expected = {
                removed: ("removed", "fake", None),
                kept: ("kept", "genuine", NOTE),
                undone: ("escalated", "duplicate", None),
            }
            assert standing(server) == expected

            button("Filters").click()
            page.get_by_role("combobox", name="Product").click()
            page.get_by_role("option", name="example.com").click()
            expect(page).to_have_url(re.compile("product="))
            page.locator("h1").click()
            page.get_by_role("radio", name="Removed").click()
            expect(text).to_have_text(removed)
            assert_all_text(page)
            view = page.url.removeprefix(server.url)
            assert "Traceback" not in server.log.read_text()

        with serving(command, tmp_path) as server:
            page.goto(server.url + view)
            expect(text).to_have_text(removed)
            expect(page.locator(".rc-standing")).to_contain_text("Removed by night shift")
            expect(page.get_by_label("Your name")).to_have_value("night shift")
            assert standing(server) == expected

            button("Hand-off").click()
            button("Record the hand-off").click()
            with page.expect_download() as download:
                button("CSV").click()
            with download.value.path().open(encoding="utf-8-sig", newline="") as saved:
                [row] = csv.DictReader(saved)
            assert (row["action"], row["text"]) == ("remove", f"'{removed}")

            page.get_by_role("link", name="History").click()
            expect(page.get_by_text("7 entries")).to_be_visible()
            assert_all_text(page)
            page.get_by_role("link", name="Collections").click()
            expect(page.get_by_role("heading", name="<img src=z")).to_be_visible()
            assert_all_text(page)
            assert "Traceback" not in server.log.read_text()
