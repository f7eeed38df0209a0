"""Rewrites docs/targets.md from the shipped models' measurements: python -m benchmarks.targets"""

import json
from pathlib import Path

from reviewcore.training.evaluation.tables import markdown

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "targets.md"
MODELS = {
    "deception": "Deception",
    "rating": "Ratings and aspects",
    "encoder": "Neighbours",
    "complaints": "Complaints",
    "behaviour": "Behaviour",
}
OPENING = """# Target against measured

Written by `python -m benchmarks.targets` from the figures that `reviewcore train` measured on test
rows. Each card gives the method and the intervals. The papers' settings and their targets are in
[papers.md](papers.md), and what was tried for the misses is in [models.md](models.md#the-misses).\
"""


def page() -> str:
    parts = [OPENING]
    for name, title in MODELS.items():
        goals = json.loads((ROOT / "models" / name / "metrics.json").read_bytes())["tables"][0]
        met = sum(row[-1] == "met" for row in goals["rows"])
        note = f"{met} of {len(goals['rows'])} met. See [the card](../models/{name}/README.md)."
        parts.append(markdown(goals | {"title": title, "note": note}).removeprefix("#"))
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
