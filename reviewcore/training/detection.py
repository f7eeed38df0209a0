"""Fitting the detector's network and discrete layer."""

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional

from reviewcore.deception.detector import HIRED, OUTPUTS, Detector
from reviewcore.deception.discrete import NORM_SMOOTHING, DiscreteLayer
from reviewcore.deception.features import TERM_SPACE, Terms, excess
from reviewcore.deception.network import pooled
from reviewcore.encoding.model import Encoder
from reviewcore.text.batch import TokenBatch
from reviewcore.training.examples import GENUINE, Examples
from reviewcore.training.loop import adam, fit

P = dict(
    size=48,
    C=(50, 20, 20, 20, 20),
    paired=20,
    crops=(0.15, 1, 0.3),
    steps=800,
    rate=2e-3,
    cat=(0.1, 0.5, 0.5, 0.5, 0.5),
    decay=0.05,
    neg=3,
    low=1,
    dslack=(0.5, 0.3, 0.3, 0.3, 0.3),
    lslack=0.1,
    draw=15000,
    mn=5,
)
_MIN_EXCERPT_TOKENS = 10
_BATCH = 128
_DOMAINS = {
    "hotel": 1,
    "restaurant": 2,
    "doctor": 3,
    "clinic": 3,
    "beer": 4,
    "vape": 5,
    "app": 6,
    "software": 6,
}


def with_excerpts(examples: Examples, random: np.random.Generator) -> Examples:
    """The reviews and random runs of their sentences, so that short texts come in every class."""
    counts = examples.batch.counts
    copies = np.array(P["crops"])[np.minimum(examples.facts.kind + 1, 2)] * (counts > 2)
    rows = np.repeat(np.arange(len(counts)), (copies + random.random(len(counts))).astype(int))
    kept = np.exp(random.random(len(rows)) * np.log(counts[rows])).astype(int)
    skip = random.integers(counts[rows] - kept + 1)
    both = examples.excerpts(
        np.concatenate([np.arange(len(counts)), rows]),
        np.concatenate([np.zeros_like(counts), skip]),
        np.concatenate([counts, kept]),
    )
    return both.take(np.flatnonzero(both.batch.sizes >= _MIN_EXCERPT_TOKENS))


def importance(examples: Examples, output: int) -> np.ndarray:
    """Each example's weight for one output.

    Customers' reviews that were collected beside the fakes differ from them in authorship alone,
    so they count most. Then the customers are matched to the fakes in domain, length and
    sentiment, so that none of these can serve as evidence.
    """
    facts = examples.facts
    kinds = facts.kind.to_numpy()
    fake = kinds == output
    if not fake.any():
        return np.zeros(len(kinds))
    weights = ((kinds == GENUINE) | ((kinds == HIRED) & (output != HIRED))).astype(float)
    weights *= np.where(
        facts.corpus.isin(facts.corpus[fake].unique()),
        P["paired"] if output == HIRED else P.get("mp", 2),
        1,
    )
    matched = (
        (facts.domain.map(_DOMAINS).fillna(0).to_numpy(int), P["dslack"][output]),
        (np.digitize(examples.batch.sizes, [20, 35, 60, 100, 160, 260]), P["lslack"]),
        (np.digitize(facts.stars, [1.5, 2.5, 3.5, 4.5]), P.get("sslack", 0.05)),
    )
    for cells, slack in matched:
        wanted = np.bincount(cells, fake) / fake.sum()
        present = np.bincount(cells, weights) / weights.sum()
        weights *= (wanted / (present + 2e-3) + slack)[cells]
    weights *= np.where(facts.stars < 2.5, P["low"], 1)
    return fake + weights * P["neg"] * fake.sum() / weights.sum()


def fit_detector(encoder: Encoder, examples: Examples, steps: int, seed: int) -> Detector:
    """An uncalibrated detector."""
    torch.manual_seed(seed)
    detector = Detector(encoder, P["size"])
    examples = with_excerpts(examples, np.random.default_rng(seed))
    weights = np.stack([importance(examples, output) for output in range(OUTPUTS)], 1)
    labels = examples.facts.kind.to_numpy()[:, None] == np.arange(OUTPUTS)
    if P["C"]:
        fit_discrete(detector.discrete, examples.batch, labels, weights)
    if steps:
        _fit_network(detector, examples, labels, weights, steps, seed)
    return detector.eval()


def discrete_features(
    layer: DiscreteLayer, batch: TokenBatch, min_reviews: int
) -> tuple[sparse.csr_matrix, np.ndarray]:
    """The batch's term values and category rates, after choosing the layer's terms from it."""
    terms = Terms(batch, layer.words)
    reviews = np.bincount(terms.term, minlength=TERM_SPACE)
    kept = np.flatnonzero(reviews >= min_reviews)
    rarity = 1 + np.log(len(batch) / reviews[kept])
    layer.set(terms=torch.tensor(kept).int(), rarity=torch.tensor(rarity).float())
    rows = layer.rows[terms.term]
    values = layer.rarities[rows].astype(float)
    values /= np.sqrt(np.bincount(terms.review, values**2) + NORM_SMOOTHING)[terms.review]
    listed = rows > 0
    bounds = np.append(0, np.bincount(terms.review, listed).cumsum()).astype(np.int32)
    by_terms = sparse.csr_matrix(
        (values[listed], rows[listed] - 1, bounds), (len(batch), len(kept))
    )
    counts, _ = layer.counts(terms)
    usual = counts.sum(0) / batch.sizes.sum()
    layer.set(usual=torch.tensor(usual).float())
    return by_terms, excess(counts, batch.sizes, usual)


def fit_discrete(
    layer: DiscreteLayer, batch: TokenBatch, labels: np.ndarray, weights: np.ndarray
) -> None:
    by_terms, rates = discrete_features(layer, batch, P["mn"])
    random = np.random.default_rng(0)
    solved = np.zeros((by_terms.shape[1] + rates.shape[1] + 1, OUTPUTS), np.float32)
    for output in np.flatnonzero(labels.any(0)):
        # Light examples are thinned out and the survivors made heavier, which saves most of the time.
        label, weight = labels[:, output], weights[:, output]
        floor = weight[~label].sum() / P["draw"] / (10 if output == HIRED else 1)
        rows = np.flatnonzero(label | (weight > floor * random.random(len(weight))))
        features = sparse.hstack(
            [by_terms[rows], sparse.csr_matrix(rates[rows] * P["cat"][output])], "csr"
        )
        model = LogisticRegression(
            C=P["C"][output], solver="liblinear", dual=True, tol=0.2, random_state=0
        )
        model.fit(features, label[rows], np.where(label, weight, np.maximum(weight, floor))[rows])
        solved[:, output] = np.append(model.coef_, model.intercept_)
    for_terms, for_rates, bias = map(torch.tensor, np.split(solved, [by_terms.shape[1], -1]))
    layer.set(
        term_weights=for_terms, category_weights=for_rates * torch.tensor(P["cat"]), bias=bias[0]
    )


def _fit_network(
    detector: Detector,
    examples: Examples,
    labels: np.ndarray,
    weights: np.ndarray,
    steps: int,
    seed: int,
) -> None:
    weights = weights / np.sqrt(np.maximum(weights.sum(0), 1))
    chance = weights.sum(1) / weights.sum()
    weights = weights / weights.sum()
    draws = np.random.default_rng(seed).choice(len(chance), (steps, _BATCH), p=chance)

    def loss(rows: np.ndarray, random: np.random.Generator) -> Tensor:
        part = examples.take(rows)
        logits = pooled(
            *detector.network(detector.words, part.batch, part.thoughts), part.batch.counts
        )
        weight = torch.from_numpy(weights[rows] / chance[rows, None]).float()
        return functional.binary_cross_entropy_with_logits(
            logits, torch.from_numpy(labels[rows]).float(), weight
        )

    optimiser = adam([{"params": detector.network.parameters()}], P["rate"], P["decay"])
    fit(detector.network, optimiser, list(draws), loss, seed=seed, mixed_precision=False)


def raw_logits(detector: Detector, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """The network's logits and the discrete layer's."""
    neural, discrete = [], []
    for rows in np.array_split(np.arange(len(examples)), -(-len(examples) // 512)):
        part = examples.take(rows)
        with torch.no_grad():
            found = detector(part.batch, part.thoughts)
        neural.append(found.neural)
        discrete.append(found.discrete.logits)
    return np.concatenate(neural), np.concatenate(discrete)
