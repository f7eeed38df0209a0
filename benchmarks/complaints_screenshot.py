"""Remakes docs/complaints.png from the sample: python -m benchmarks.complaints_screenshot"""

import sys
import tempfile
from pathlib import Path

from benchmarks.screenshot import WIDTH
from tests.browser.launching import chromium, serving, settle

TARGET = Path(__file__).parents[1] / "docs" / "complaints.png"


def main() -> None:
    command = Path(sys.executable).with_name("reviewcore")
    with tempfile.TemporaryDirectory() as folder, serving(command, Path(folder)) as server:
        with chromium() as browser:
            page = browser.new_page(viewport={"width": WIDTH, "height": 1800})
            page.set_default_timeout(180_000)
            page.goto(f"{server.url}/complaints")
            page.get_by_role("button", name="Use the made-up sample").click()
            page.mouse.move(0, 0)
            page.locator(".rc-ranking").wait_for()
            page.get_by_role("button", name="Cancel scoring").wait_for(state="hidden")
            settle(page)
            last = page.locator(".rc-ranking tbody tr").nth(4).bounding_box()
            bottom = last["y"] + last["height"]
            page.screenshot(path=TARGET, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom})
        print(TARGET)


if __name__ == "__main__":
    main()
