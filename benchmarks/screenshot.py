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
        page.get_by_role("button", name="Open the sample").click()
        page.mouse.move(0, 0)
        page.locator(".scatterlayer .point").first.wait_for(timeout=120_000)
        settle(page)
        last = page.locator(".rc-neighbour").nth(1).bounding_box()
        bottom = last["y"] + last["height"] + 12
        page.screenshot(path=TARGET, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
    print(TARGET)


if __name__ == "__main__":
    main()
