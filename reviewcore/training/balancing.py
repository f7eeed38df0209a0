"""Weighing the training examples, so that the detector learns authorship and nothing else."""

import re

import numpy as np
import pandas as pd

from reviewcore.deception.detector import HIRED
from reviewcore.training.examples import GENUINE, Examples

# Each pair is for the hired output, then for the machine outputs. There are few hired fakes, in
# three domains, and matching them closely raises false alarms in all the others.
_DOMAIN_SLACK, _LENGTH_SLACK, _STARS_SLACK = (3, 0.5), (0.5, 0.3), (0.05, 0.05)
_CUSTOMER_WEIGHT = (10, 8)
_PAIRED_WEIGHT = (20, 2)
# Half of the hired fakes are negative, against a tenth of real reviews. Matching alone leaves
# honest one-star reviews flagged more often than five-star ones.
_NEGATIVE_WEIGHT = (1.8, 1)
# Diners write much as hired writers do, and would be flagged twice as often as other customers.
_DINER_WEIGHT = (4, 1)
# Words in a domain's name, by group. Everything else is a shop's product.
_DOMAINS = (
    "hotel",
    "restaurant",
    "doctor|clinic",
    "beer",
    "vape",
    "^app$|software",
    "air|lounge|seat",
    "service",
)
_EXCERPTS_OF_CUSTOMERS, _EXCERPTS_OF_MACHINES = 0.1, 0.2
_MIN_EXCERPT_TOKENS = 10


def with_excerpts(examples: Examples, random: np.random.Generator) -> Examples:
    """The reviews, and runs of sentences from some of them, so that short texts occur too.

    Hired fakes are left whole: a few sentences of one read like any short, generic review.
    """
    counts, kinds = examples.batch.counts, examples.facts.kind
    chance = np.where(kinds == GENUINE, _EXCERPTS_OF_CUSTOMERS, _EXCERPTS_OF_MACHINES)
    rows = np.flatnonzero((random.random(len(counts)) < chance) & (counts > 2) & (kinds != HIRED))
    kept = (counts[rows] ** random.random(len(rows))).astype(int)
    both = examples.excerpts(
        np.concatenate([np.arange(len(counts)), rows]),
        np.concatenate([np.zeros_like(counts), random.integers(counts[rows] - kept + 1)]),
        np.concatenate([counts, kept]),
    )
    return both.take(np.flatnonzero(both.batch.sizes >= _MIN_EXCERPT_TOKENS))


def _domains(facts: pd.DataFrame) -> np.ndarray:
    groups = {
        domain: next((i for i, words in enumerate(_DOMAINS, 1) if re.search(words, domain)), 0)
        for domain in facts.domain.unique()
    }
    # Forum talk is no stand-in for customers' reviews of the same things.
    return np.where(facts.corpus == "reddit_vaping_comments", 0, facts.domain.map(groups))


def in_thin_domain(facts: pd.DataFrame) -> np.ndarray:
    """True where a domain has more fakes than customers' reviews, as doctors and services have.

    Its very subject would otherwise come to mean "fake".
    """
    domains = _domains(facts)
    return (np.bincount(domains, facts.kind != GENUINE) > np.bincount(domains) / 2)[domains]


def importance(examples: Examples, output: int) -> np.ndarray:
    """Each example's weight for one output: 1 for its fakes, and 0 for other machines' fakes.

    Customers' reviews that were collected beside the fakes differ from them in authorship alone,
    so they count most. Then the customers are matched to the fakes in domain, length and
    sentiment. The slack is the share of the unmatched weights that is kept.
    """
    facts, side = examples.facts, int(output != HIRED)
    kinds = facts.kind.to_numpy()
    fake = kinds == output
    if not fake.any():
        return np.zeros(len(kinds))
    weights = ((kinds <= HIRED) & ~fake).astype(float)
    weights *= np.where(facts.corpus.isin(facts.corpus[fake].unique()), _PAIRED_WEIGHT[side], 1)
    for cells, slack in (
        (_domains(facts), _DOMAIN_SLACK),
        (np.digitize(examples.batch.sizes, [20, 35, 60, 100, 160, 260]), _LENGTH_SLACK),
        (np.digitize(facts.stars, [1.5, 2.5, 3.5, 4.5]), _STARS_SLACK),
    ):
        wanted = np.bincount(cells, fake) / fake.sum()
        present = np.bincount(cells, weights) / weights.sum()
        weights *= (wanted / (present + 2e-3) + slack[side])[cells]
    weights *= np.where(facts.stars < 2.5, _NEGATIVE_WEIGHT[side], 1)
    weights *= _CUSTOMER_WEIGHT[side] * fake.sum() / weights.sum()
    weights *= np.where(facts.domain == "restaurant", _DINER_WEIGHT[side], 1)
    return fake + weights
