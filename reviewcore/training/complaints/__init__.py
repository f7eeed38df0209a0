"""The complaint detector's recipe, and its measurement."""

import json
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory

from reviewcore.complaints.finder import ComplaintFinder
from reviewcore.encoding.model import Encoder
from reviewcore.review import STARS, Review, rescale
from reviewcore.training.complaint_data import (
    Complaint,
    LabelledSentence,
    probe_sentences,
    real_sentences,
)
from reviewcore.training.complaints import measures
from reviewcore.training.complaints.material import Material, gather, records_of
from reviewcore.training.complaints.recipe import Effort, distil
from reviewcore.training.evaluation.tables import Table, at_least, targets
from reviewcore.training.stages import Settings, Stages

CARD = {
    "about": "Finds health and product complaints in a review's title and text, each with its "
    "category, its words and whether it is serious. A screen of word vectors passes some "
    "sentences to a small bidirectional GRU, which also reads the encoder's sentence vector. A "
    "fine-tuned MiniLM taught it, and does not run when a review is scored.",
    "data": (
        [
            "vape_shop_reviews",
            "reddit_vaping_comments",
            "amazon_products",
            "tripadvisor_hotels",
            "opentable_restaurants",
            "ratebeer",
        ],
        "It learnt from model-labelled sentences, most of them about vaping, from made-up ones, "
        "and from training rows labelled by the teacher or presumed harmless; the ADE corpus "
        "(Gurulingappa et al. 2012) gave only medical words, and PsyTAR is only measured on.",
    ),
    "limits": "No person checked the labels. It misses some complaints and finds some that are not "
    "there, so read the quotes behind a count. It reads English, one sentence at a time, and "
    "cannot tell that “it” or “this too” means a symptom named earlier. Seizures, injuries and "
    "exposure were learnt almost wholly from made-up sentences and could not be measured "
    "on real ones. A complaint is what a reviewer says, not a diagnosis or proof of cause.",
}

_FIVE_STAR_CORPORA = ("vape_shop_reviews", "amazon_products", "opentable_restaurants")


def train_complaints(stages: Stages, encoder: Encoder, folder: Path) -> None:
    """Write the detector's weights and `metrics.json`. Fewer `detector_steps` mean less data."""
    settings = stages.settings
    share = min(1, settings.detector_steps / Settings.detector_steps)
    real = real_sentences(stages.corpora, "train")
    material = gather(stages.corpora, stages.rows, real, share, settings.seed)
    effort = Effort(plentiful_per_pass=ceil(share * Effort().plentiful_per_pass))
    work = stages.work / "complaints"
    distil(material, encoder, settings, effort, work, stages.device).save(folder)
    tables = measure_complaints(stages, encoder, ComplaintFinder.load(folder, encoder))
    (folder / "metrics.json").write_text(json.dumps({"tables": tables}, indent=1), "utf-8")


def measure_complaints(stages: Stages, encoder: Encoder, finder: ComplaintFinder) -> list[Table]:
    goals, tables = measures.on_vape_text(finder, real_sentences(stages.corpora, "test"))
    groups = {name: own for name in _FIVE_STAR_CORPORA if (own := _five_stars(stages, name))}
    if groups:
        tables.append(measures.on_five_stars(finder, groups))
    tables.append(measures.on_probes(finder, probe_sentences()))
    psytar = records_of(stages.corpora, "psytar_sentences")
    if tested := [record for record in psytar if record["split"] == "test"]:
        shipped = measures.on_psytar("Shipped, which never saw it", finder, tested)

        def retrained() -> tuple[float, list]:
            own = _trained_on_psytar(stages, encoder, psytar)
            return measures.on_psytar("The same method, trained on it", own, tested)

        same = stages.remembered("complaints_psytar", retrained)
        goals.append(at_least("PsyTAR F1, shipped detector", shipped[0], 0.7))
        goals.append(at_least("PsyTAR F1, the method trained on it", same[0], 0.8))
        tables.append(measures.other_text([shipped[1], same[1]]))
    return [targets(goals), *tables]


def _five_stars(stages: Stages, corpus: str) -> list[Review]:
    reviews = (row.review for row in stages.rows if row.corpus == corpus and row.split == "test")
    best = [r for r in reviews if r.rating and rescale(r.rating, r.rating_scale, STARS) == 5]
    titles = {r["id"]: r.get("title") for r in records_of(stages.corpora, corpus)}
    return [Review(review.text, title=titles.get(review.id)) for review in best]


def _trained_on_psytar(stages: Stages, encoder: Encoder, records: list[dict]) -> ComplaintFinder:
    """Its training sentences are the only labels, and its dev sentences are left to the teacher."""
    reaction = (Complaint("other_symptom", False),)
    core = [
        LabelledSentence(
            r["text"], reaction * ("ADR" in r["labels"]), "train", "psytar", r["group"]
        )
        for r in records
        if r["split"] == "train"
    ]
    material = Material(core, unlabelled=[r["text"] for r in records if r["split"] == "dev"])
    effort = Effort(teacher_passes=2, student_passes=8, core_repeats=1)
    with TemporaryDirectory() as work:
        return distil(material, encoder, stages.settings, effort, Path(work), stages.device)
