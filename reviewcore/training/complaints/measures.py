"""The detector's figures, on sentences and corpora that it never learnt from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reviewcore.complaints.categories import CATEGORIES
from reviewcore.complaints.finder import ComplaintFinder
from reviewcore.complaints.outputs import KINDS, OUTPUTS, SERIOUS
from reviewcore.review import Complaint, Review
from reviewcore.text.batch import tokenise
from reviewcore.training.complaint_data import SHOP, LabelledSentence
from reviewcore.training.complaints.material import outputs_of, truth_of
from reviewcore.training.evaluation.tables import Table, at_least, share, table

_HEALTH = OUTPUTS.index("health")
_CHUNK = 2_000
_AGREEMENT = ["Labelled", "Found", "Precision", "Recall"]


def found_in(finder: ComplaintFinder, texts: Sequence[str]) -> list[tuple[Complaint, ...]]:
    chunks = (texts[start : start + _CHUNK] for start in range(0, len(texts), _CHUNK))
    return [
        found
        for chunk in chunks
        for found in finder.find(chunk, tokenise(chunk, finder.lexicon.known), "text")
    ]


def says(finder: ComplaintFinder, texts: Sequence[str]) -> np.ndarray:
    """A row for each text, and a column for each of `OUTPUTS`."""
    return outputs_of(found_in(finder, texts)) > 0


def f1(said: np.ndarray, true: np.ndarray) -> float:
    return 2 * (said & true).sum() / max(1, said.sum() + true.sum())


def _agreement(name: str, said: np.ndarray, true: np.ndarray) -> list[Any]:
    return [name, int(true.sum()), int(said.sum()), share(true[said]), share(said[true])]


def on_vape_text(
    finder: ComplaintFinder, sentences: Sequence[LabelledSentence]
) -> tuple[list[list[str]], list[Table]]:
    """Rows for the table of targets, and the tables behind them."""
    if not sentences:
        return [], []
    said, true = says(finder, [s.text for s in sentences]), truth_of(sentences) > 0
    goals, rows = [], []
    shop = np.array([sentence.source == SHOP for sentence in sentences])
    for kind in KINDS:
        own, right = said[:, OUTPUTS.index(kind)], true[:, OUTPUTS.index(kind)]
        for measure, base in (("precision", own), ("recall", right)):
            value = (own & right).sum() / max(1, base.sum())
            goals.append(at_least(f"Vape text, {kind}: {measure}", value, 0.9, ".2f"))
        rows.append(_agreement(kind.capitalize(), own, right))
        if kind == "health":
            bodily = [
                i
                for i, category in enumerate(CATEGORIES.values())
                if category.kind == kind and category.key != "dependence"
            ]
            pair = said[:, bodily].max(1), true[:, bodily].max(1)
            rows.append(_agreement("Health, other than dependence", *pair))
        rows.append(_agreement(f"{kind.capitalize()}, shop reviews only", own[shop], right[shop]))
    rows.append(_agreement("Serious", said[:, SERIOUS], true[:, SERIOUS]))
    each = [_agreement(c.label, said[:, i], true[:, i]) for i, c in enumerate(CATEGORIES.values())]
    note = (
        f"Agreement with model labels on the {len(sentences):,} real sentences of the test part, "
        "each read alone, with 95% intervals."
    )
    return goals, [
        table("Vape text", note, ["Sentences", *_AGREEMENT], rows),
        table("Vape text, by category", "The same sentences.", ["Category", *_AGREEMENT], each),
    ]


def on_five_stars(finder: ComplaintFinder, groups: Mapping[str, Sequence[Review]]) -> Table:
    rows = []
    for name, reviews in groups.items():
        texts, titles = [r.text for r in reviews], [r.title or "" for r in reviews]
        said = says(finder, texts) | says(finder, titles)
        kinds = said[:, [OUTPUTS.index(kind) for kind in KINDS]]
        rows.append([name, len(said), *map(share, (kinds.any(1), *kinds.T, said[:, SERIOUS]))])
    return table(
        "Five-star reviews",
        "The share of test reviews with a complaint found. Some of these complaints are real.",
        ["Corpus", "Reviews", "Any", "Health", "Product", "Serious"],
        rows,
    )


def on_probes(finder: ComplaintFinder, probes: Sequence[LabelledSentence]) -> Table:
    found = found_in(finder, [probe.text for probe in probes])
    said, true = outputs_of(found) > 0, truth_of(probes) > 0
    columns = [OUTPUTS.index(kind) for kind in KINDS]
    stated, heard = true[:, columns].max(1), said[:, columns].max(1)
    same = (said == true)[:, :SERIOUS].min(1)
    overlaps = [
        (min(own.end, end) - max(own.start, start)) / (max(own.end, end) - min(own.start, start))
        for probe, complaints in zip(probes, found, strict=True)
        for category, _, (start, end) in (
            (c[0], c[1], c.phrase or (0, 0)) for c in probe.complaints
        )
        for own in complaints
        if own.category == category
    ]
    checks = {
        "A complaint is found": heard[stated],
        "Exactly its categories are found": same[stated],
        "A serious one is marked": said[true[:, SERIOUS], SERIOUS],
        "A mild one is not marked": ~said[stated & ~true[:, SERIOUS], SERIOUS],
        "The span overlaps the marked phrase by half or more": np.array(overlaps) >= 0.5,
        "Negation, slang, supposition or relief is left alone": ~heard[~stated],
    }
    return table(
        "Typed probes",
        "Made-up sentences, kept out of training. The same model wrote the made-up training "
        "sentences, so these are easier than real text.",
        ["Check", "Cases", "Passed"],
        [[name, len(passed), share(passed)] for name, passed in checks.items()],
    )


def on_psytar(name: str, finder: ComplaintFinder, records: Sequence[dict]) -> tuple[float, list]:
    """The F1 for adverse reactions, and a row of the table of other text."""
    said = says(finder, [record["text"] for record in records])[:, _HEALTH]
    true = np.array(["ADR" in record["labels"] for record in records])
    return f1(said, true), [*_agreement(name, said, true), f"{f1(said, true):.3f}"]


def other_text(rows: Sequence[Sequence[Any]]) -> Table:
    return table(
        "Adverse drug reactions",
        "PsyTAR's test sentences, labelled by Zolnoori et al. A health complaint counts as ADR. "
        "The model trained on PsyTAR is measured and thrown away.",
        ["Detector", *_AGREEMENT, "F1"],
        rows,
    )
