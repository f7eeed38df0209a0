"""Times the Analyse page in Chromium: python -m benchmarks.analyse_page [FILE]

FILE is uploaded, and defaults to the sample. Each time runs from the user's action until the answer
is on the page.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page

from reviewcore.sample import SAMPLE_PATH
from tests.browser.launching import chromium, serving, settle

REVIEW = (
    "I have had this custard for {days} days now. It was thin out of the mail but steeped well. "
    "It gunks my coils quickly, and the cap leaked a little. I would still buy it again."
)
REPEATS = 9


def seconds_until(page: Page, selector: str, words: str, start: float) -> float:
    page.wait_for_function(
        "([selector, words]) => document.querySelector(selector)?.textContent.includes(words)",
        arg=[selector, words],
        polling=10,
        timeout=600_000,
    )
    seconds = time.perf_counter() - start
    settle(page)
    return seconds


def paste(page: Page, days: int) -> float:
    page.get_by_label("Paste reviews").fill(REVIEW.format(days=days))
    start = time.perf_counter()
    page.keyboard.press("Control+Enter")
    return seconds_until(page, ".rc-text", f"for {days} days", start)


def move_base_rate(page: Page, up: bool) -> float:
    page.get_by_role("slider").focus()
    start = time.perf_counter()
    page.keyboard.press("End" if up else "Home")
    return seconds_until(page, ".rc-verdict", "that 50%" if up else "that 1%", start)


def main(file: Path) -> None:
    command = Path(sys.executable).with_name("reviewcore")
    times = {}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        start = time.perf_counter()
        with serving(command, Path(folder)) as server:
            page.goto(server.url)
            times["Start to a usable page"] = seconds_until(page, "body", "Is it fake?", start)
            times["First pasted review"] = paste(page, 0)
            pastes = [paste(page, days + 1) for days in range(REPEATS)]
            times[f"Pasted review, median of {REPEATS}"] = statistics.median(pastes)
            start = time.perf_counter()
            page.locator("input[type=file]").set_input_files(file)
            times[f"Upload {file.name}"] = seconds_until(page, "body", "Click one to open", start)
            moves = [move_base_rate(page, number % 2 == 0) for number in range(REPEATS)]
            times[f"Base rate on that file, median of {REPEATS}"] = statistics.median(moves)
    for name, seconds in times.items():
        print(f"{seconds * 1000:9,.0f} ms  {name}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else SAMPLE_PATH)
