import csv
import io

import pytest
from playwright.sync_api import expect

from tests.browser.launching import settle

REVIEW = (
    "This is the most amazing juice that I have ever had!\n"
    "My coil lasted nine days on it. The cap leaked a little in the post."
)
MARKUP = "**Bold** ![x](/x.png) <img src=/y.png> :smile: $a$ :red[b] www.example.com"


@pytest.mark.installed
def test_paste_upload_read_the_highlights_and_download(page):
    box, text = page.get_by_label("Paste reviews"), page.locator(".rc-text")
    box.fill(REVIEW)
    page.get_by_role("button", name="Analyse", exact=True).click()
    expect(text).to_have_text(REVIEW)
    marks = text.locator("mark")
    expect(marks).to_have_count(3)
    expect(marks.nth(1)).to_have_text("My coil lasted nine days on it.")
    assert "of the attention" in marks.first.get_attribute("title")
    shades = marks.evaluate_all("all => all.map(m => getComputedStyle(m).backgroundColor)")
    assert "rgba(0, 0, 0, 0)" not in shades
    expect(page.get_by_test_id("stPlotlyChart")).to_contain_text("Value")
    expect(page.get_by_text("among the sample's made-up reviews")).to_be_visible()

    box.fill(f"{REVIEW} I would buy it again.")
    box.press("Control+Enter")
    expect(marks).to_have_count(4)

    rows = [
        ("1", 5, REVIEW),
        ("2", 1, f"=1+1 is how this one starts, and then it goes on. {MARKUP}"),
        ("3", 3, "A decent menthol for the price, though it is a little harsh above forty watts."),
    ]
    file = io.StringIO()
    csv.writer(file).writerows([("id", "rating", MARKUP), *rows])
    upload = {"name": "my_*shop*.csv", "mimeType": "text/csv", "buffer": file.getvalue().encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.get_by_text("3 of 3 reviews")).to_be_visible()
    summary = page.locator("summary", has_text="Check or correct")
    assert MARKUP in summary.inner_text().replace("\u2060", "")
    expect(summary.locator("a, img, strong")).to_have_count(0)

    page.get_by_role("combobox", name="Order", exact=True).click()
    page.get_by_role("option", name="In the order given").click()
    for place in (2, 1):
        settle(page)
        page.wait_for_timeout(300)
        grid = page.locator(".stDataFrame:visible")
        grid.click(position={"x": 400, "y": 35 + 33 * place + 16})
        expect(text).to_have_text(rows[place][2])
    expect(page.get_by_test_id("stMain").locator("img")).to_have_count(0)

    page.get_by_role("slider").press("End")
    expect(page.locator(".rc-verdict")).to_contain_text("assuming that 50%")
    expect(text).to_have_text(rows[1][2])
    settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.suggested_filename == "my_-shop-scores.csv"
    with download.value.path().open(encoding="utf-8-sig", newline="") as saved:
        scored = list(csv.DictReader(saved))
    assert [row["id"] for row in scored] == ["1", "2", "3"]
    assert not scored[1]["text"].startswith("=")
    if 0.01 < (chance := float(scored[1]["deception"])) < 0.99:
        expect(page.locator(".rc-verdict")).to_contain_text(f"is {chance:.0%},")
    expect(text).to_have_text(rows[1][2])

    page.locator(".st-key-analyse-neighbours-open-0 button").click()
    expect(text).not_to_have_text(rows[1][2])
    page.get_by_role("button", name="Open the sample").click()
    expect(page.get_by_text("These reviews are made up")).to_be_visible()
    page.locator(".st-key-analyse-source").get_by_text("my_*shop*.csv").click()
    expect(page.get_by_text("3 of 3 reviews")).to_be_visible()
