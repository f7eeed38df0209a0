"""Remakes docs/analyse.png from the running product: python -m benchmarks.screenshot"""

import sys
import tempfile
from pathlib import Path

from tests.browser.launching import chromium, serving, settle

TARGET = Path(__file__).parents[1] / "docs" / "analyse.png"
WIDTH = 1280


def main() -> None:
    command = Path(sys.executable).with_name("reviewcore")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(command, Path(folder)) as server,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": WIDTH, "height": 2200})
        page.goto(server.url)
        page.get_by_role("combobox", name="Aspects to estimate").click()
        page.get_by_role("option", name="E-liquid").click()
        page.get_by_role("button", name="Try a made-up review").click()
        page.get_by_role("button", name="Add the reviewer's scores").click(timeout=120_000)
        for name, score in (("overall", "5"), ("aspect-value", "3")):
            settle(page)
            page.locator(f".st-key-given-{name}").get_by_text(score, exact=True).click()
        page.get_by_test_id("stPlotlyChart").get_by_text("Given").wait_for()
        page.get_by_role("heading", name="Analyse reviews").click()
        page.get_by_test_id("stPopoverBody").first.wait_for(state="hidden")
        settle(page)
        last = page.locator(".rc-neighbour").nth(1).bounding_box()
        bottom = last["y"] + last["height"] + 12
        page.screenshot(path=TARGET, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    print(TARGET)


if __name__ == "__main__":
    main()
