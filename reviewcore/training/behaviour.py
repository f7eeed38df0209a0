"""Learns the weights of reviewer behaviour from the reviews that Yelp's filter hid."""

import datetime
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import nn

from reviewcore.encoding.weights import write_model
from reviewcore.forensics.behaviour import TESTS, WARN, assess
from reviewcore.forensics.facts import Facts, gather
from reviewcore.forensics.groups import members
from reviewcore.forensics.signals import Signals
from reviewcore.forensics.weights import BehaviourModel
from reviewcore.review import Review
from reviewcore.training.corpora import read_records, split_of
from reviewcore.training.evaluation.tables import Table, at_least, share, table, targets

CARD = {
    "about": "A small network that weighs how a review was posted: the account's history, the "
    "timing, the rating against the product's, and who else reviewed the product then. It reads no "
    "text, name or calendar date. It also learns from copies of the data with columns hidden and "
    "with most reviews left out, so that it works on poorer files. Its log-odds are centred on "
    "each collection, fade in small ones, and are squeezed to at most 1.5 either way.",
    "data": "YelpNYC without its text (Rayana and Akoglu 2015; no licence stated). A quarter of "
    "the reviewers are kept for testing. Features are worked out over the whole file, as they are "
    "in use, and only the labels of training reviewers are learnt from.",
    "limits": "The label says that Yelp's filter hid a review, which is not proof of a lie, and "
    "that filter distrusts new accounts. The data is New York restaurants up to 2015; no other "
    "site was measured. It has no purchases and no text, so the weights of unverified purchases, "
    "of stars that contradict the text and of copies are set by judgement.",
}

_TARGET_AUC = 0.83
_HIDDEN, _EPOCHS, _BATCH = (96, 32), 6, 1024
_WITHOUT = {
    "No dates": ("days",),
    "No reviewers": ("reviewers",),
    "No products": ("products",),
    "No ratings": ("stars",),
    "No dates or products": ("days", "products"),
}
_SHARE_OF_EACH_VIEW = 0.12
_RESAMPLES = 100


def train_behaviour(corpora: Path, folder: Path, seed: int = 0) -> None:
    """Writes the model and its `metrics.json` to `folder`."""
    reviews, filtered = [], []
    for record in read_records(corpora, "yelpnyc_metadata"):
        known = {name: record[name] for name in ("rating", "reviewer", "product")}
        reviews.append(Review("", date=datetime.date.fromisoformat(record["date"]), **known))
        filtered.append(record["label"] == "deceptive")
    facts, labels = gather(reviews), np.array(filtered)
    tested = np.array([split_of(name) == "test" for name in facts.reviewer_names])[facts.reviewers]
    model = _fit(reviews, facts, labels, ~tested, seed)
    tensors = {name: torch.from_numpy(values) for name, values in model.tensors.items()}
    write_model(folder, {"features": model.features}, tensors)
    tables = _measure(model, facts, labels, tested)
    (folder / "metrics.json").write_text(json.dumps({"tables": tables}, indent=1), encoding="utf-8")


def _without(facts: Facts, columns: tuple[str, ...]) -> Facts:
    blank = {name: np.nan if name == "stars" else -1 for name in columns}
    return replace(facts, **{n: np.full_like(getattr(facts, n), v) for n, v in blank.items()})


def _views(
    reviews: list[Review], facts: Facts, chance: np.random.Generator
) -> Iterator[tuple[Facts, np.ndarray, float]]:
    """The data as poorer files would show it: facts, their rows, and the share to learn from."""
    rows = np.arange(len(facts))
    yield facts, rows, 1
    for columns in _WITHOUT.values():
        yield _without(facts, columns), rows, _SHARE_OF_EACH_VIEW
    few_products = chance.random(len(facts.product_names))[facts.products] < 0.04
    for kept in (few_products, *(chance.random(len(rows)) < part for part in (0.01, 0.08))):
        yield gather([reviews[row] for row in rows[kept]]), rows[kept], 1


def _fit(
    reviews: list[Review], facts: Facts, labels: np.ndarray, training: np.ndarray, seed: int
) -> BehaviourModel:
    chance = np.random.default_rng(seed)
    torch.manual_seed(seed)
    features = Signals(facts).features()
    columns = np.stack(list(features.values()))[:, training]
    scaling = {"centre": np.nanmean(columns, 1), "spread": np.nanstd(columns, 1).clip(0.01)}
    model = BehaviourModel(list(features), scaling)
    blocks, answers = [], []
    for view, rows, part in _views(reviews, facts, chance):
        taken = training[rows] & (chance.random(len(rows)) < part)
        blocks.append(model.inputs(Signals(view).features(), taken))
        answers.append(labels[rows[taken]])
    inputs, wanted = (
        torch.from_numpy(np.concatenate(parts)).float() for parts in (blocks, answers)
    )

    layers = list(map(nn.Linear, (inputs.shape[1], *_HIDDEN), (*_HIDDEN, 1)))
    network = nn.Sequential(*[part for layer in layers for part in (nn.ReLU(), layer)][1:])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2)
    steps = _EPOCHS * -(-len(inputs) // _BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=steps)
    for _ in range(_EPOCHS):
        for batch in torch.randperm(len(inputs)).split(_BATCH):
            optimiser.zero_grad()
            odds = network(inputs[batch])[:, 0]
            nn.functional.binary_cross_entropy_with_logits(odds, wanted[batch]).backward()
            optimiser.step()
            schedule.step()
    learnt = {
        f"{name}.{place}": values.numpy(force=True)
        for place, layer in enumerate(layers)
        for name, values in layer.named_parameters()
    }
    return replace(model, tensors=scaling | learnt)


def _measure(
    model: BehaviourModel, facts: Facts, labels: np.ndarray, tested: np.ndarray
) -> list[Table]:
    def auc(scores: np.ndarray, rows: np.ndarray = tested) -> float:
        return roc_auc_score(labels[rows], np.nan_to_num(scores[rows]))

    found = assess(Signals(facts), model)
    accounts = members(np.where(tested, facts.reviewers, -1))
    draws = np.random.default_rng(0).integers(len(accounts), size=(_RESAMPLES, len(accounts)))
    resampled = [auc(found.evidence, np.concatenate([accounts[i] for i in draw])) for draw in draws]
    low, high = np.percentile(resampled, [2.5, 97.5])
    scores = {
        "Every column": found.evidence,
        **{n: assess(Signals(_without(facts, c)), model).evidence for n, c in _WITHOUT.items()},
        "Baseline: the reviewer's count of reviews": -found.signals.written,
    }
    warned = {name: tested & (results == WARN) for name, results in found.results.items()}
    return [
        targets([at_least("Behaviour alone, AUC", auc(found.evidence), _TARGET_AUC)]),
        table(
            "Test reviewers",
            f"{tested.sum():,} reviews, of which {labels[tested].mean():.1%} were filtered. With "
            f"every column, the 95% interval over reviewers is {low:.3f} to {high:.3f}.",
            ["Columns", "AUC"],
            [[name, f"{auc(values):.3f}"] for name, values in scores.items()],
        ),
        table(
            "Each test alone",
            "The tests that the data has columns for.",
            ["Test", "Reviews warned of", "Of those, filtered"],
            [
                [TESTS[name].title, share(hits[tested]), share(labels[hits])]
                for name, hits in warned.items()
                if found.results[name].any()
            ],
        ),
    ]
