import csv
import datetime
import io

from playwright.sync_api import expect
from python_calamine import CalamineWorkbook

from reviewcore import Workspace
from tests.browser.launching import settle
from tests.stated import Stated, stating

MANGO = 'Mango <img src=/x.png> **"50"**'
TOLD = "My throat closed up. ![x](/y.png) Mail me at jo@example.com about it."


def test_from_a_count_to_its_quotes_a_dismissal_and_a_dossier(page, server, analyzer):
    day = datetime.date(2024, 3, 5)
    reviews = [
        stating("throat!", text=TOLD, product=MANGO, reviewer="jo_vapes", date=day, evidence=9),
        *[stating("throat", product=MANGO, date=day)] * 9,
        *[stating(text="A clean, cold mint.", product="Mint", date=day)] * 20,
    ]
    with Workspace(server.workspace) as workspace:
        workspace.import_reviews(reviews, "Complaints journey")
        collection = workspace.collection("Complaints journey")
        collection.score(Stated(analyzer))
        try:
            page.goto(f"/complaints?collection={collection.id}")
            _journey(page)
            assert workspace.history(collection).items[0].action == "dismiss_complaint"
        finally:
            page.goto("about:blank")
            collection.delete(confirm="Complaints journey")


def _journey(page):
    dialog, first = page.get_by_role("dialog"), page.locator(".rc-ranking tbody tr").first
    expect(page.locator(".rc-quote")).to_contain_text(TOLD)
    expect(page.locator(".rc-quote")).to_contain_text("Suspected fake")
    expect(first).to_contain_text(MANGO)
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)
    settle(page)

    expect(page.locator("body.rc-listening")).to_be_attached()
    page.locator(".rc-heat tbody .rc-signal").click()
    expect(dialog).to_contain_text("10 reviewers counted")
    dialog.get_by_role("button", name="page 2").click()
    expect(dialog.locator(".rc-quote")).to_have_count(2)
    settle(page)
    dialog.get_by_role("button", name="Dismiss").last.click()
    expect(dialog).to_contain_text("9 reviewers counted")
    dialog.get_by_role("button", name="More like this").first.click()
    expect(dialog).to_contain_text("closest in topic and tone")
    dialog.get_by_role("button", name="Back").click()
    expect(dialog).to_contain_text("9 reviewers counted")
    dialog.get_by_role("button", name="Close", exact=True).click()
    expect(first).to_contain_text("9 of 10")
    settle(page)

    with page.expect_download() as table:
        page.get_by_role("button", name="Download CSV").click()
    with table.value.path().open(encoding="utf-8-sig", newline="") as saved:
        [row] = csv.DictReader(saved)
    assert (row["product"], row["reports"], row["status"]) == (MANGO, "9", "signal")

    page.get_by_role("button", name="Other formats").click()
    with page.expect_download() as book:
        page.get_by_role("button", name="Excel").click()
    sheet = CalamineWorkbook.from_filelike(io.BytesIO(book.value.path().read_bytes()))
    cells = sheet.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert cells[1][:3] == [MANGO, "throat", "signal"]
    page.keyboard.press("Escape")

    first.locator(".rc-name").click()
    expect(page.locator(".rc-heat tbody tr")).to_have_count(1)
    settle(page)
    with page.expect_download() as file:
        page.get_by_role("button", name="Dossier: Mango").click()
    dossier = file.value.path().read_text(encoding="utf-8")
    assert "My throat closed up" in dossier
    assert "jo_vapes" not in dossier and "example.com" not in dossier

    page.get_by_role("button", name="Whole review").click()
    expect(page.locator(".rc-alarm")).to_contain_text("My throat closed up")
