"""Jin et al.'s case study: aspects by weight, one reviewer's preferences, and similar reviews."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from reviewcore.forensics.neighbours import nearest
from reviewcore.text.batch import tokenise
from reviewcore.training.corpora import read_corpus
from reviewcore.training.papers.jin import FINAL, WITHOUT_PREFERENCES, RatedCorpus
from reviewcore.training.papers.laboratory import Laboratory
from reviewcore.training.papers.results import Table, column, table

_SEED_REVIEW = "Awful. Just awful."
_NEIGHBOURS = 5
_NEIGHBOURS_TABLE = "jin-case-study-neighbours"


def case_study(laboratory: Laboratory, corpora: Mapping[str, RatedCorpus]) -> list[Table]:
    return [
        _aspect_weights(laboratory, list(corpora.values())),
        _preferences(corpora["beer"]),
        _neighbours(laboratory, [corpora["vape"], corpora["restaurant"]]),
    ]


def with_texts(shown: Table, folder: Path) -> Table:
    """The neighbours with their texts, which are for the screen: their licences keep them there."""
    if shown["name"] != _NEIGHBOURS_TABLE:
        return shown
    names = {row["setting"] for row in shown["rows"]}
    texts = {(n, row.review.id): row.review.text for n in names for row in read_corpus(folder, n)}
    return shown | {
        "columns": [*shown["columns"], column("text", "Text")],
        "rows": [row | {"text": texts[row["setting"], row["id"]]} for row in shown["rows"]],
    }


def _aspect_weights(laboratory: Laboratory, corpora: Sequence[RatedCorpus]) -> Table:
    def ranked(corpus: RatedCorpus) -> Table:
        weights = laboratory.kept(
            lambda: corpus.fitted(FINAL, 0)[1].aspects, corpus.subject, "aspect weights"
        )
        listed = (f"{corpus.aspect_names[i]} {weights[i]:z.2f}" for i in np.argsort(-weights))
        by_name = dict(zip(corpus.aspect_names, weights.astype(float).round(3), strict=True))
        return {"setting": corpus.name, "ranking": ", ".join(listed), "weights": by_name}

    return table(
        "jin-case-study",
        f"Aspects by their weight in {FINAL}, first split",
        [column("setting", "Corpus"), column("ranking", "Heaviest first")],
        [ranked(corpus) for corpus in corpora],
        "The paper ranks flavor accuracy, value, throat hit and cloud production for e-liquids, "
        "and value, food and service for restaurants.",
    )


def _preferences(corpus: RatedCorpus) -> Table:
    """The reviewer is chosen from the training part alone, whatever the test part then shows."""
    train, test = corpus.splits[0]
    reviews, weights = corpus.fitted(FINAL, 0)
    candidates = np.intersect1d(corpus.reviewers[test], corpus.reviewers[train])
    reviewer = candidates[abs(weights.preferences[candidates].sum(1)).argmax()]
    own = test[corpus.reviewers[test] == reviewer]
    _, plain = corpus.fitted(WITHOUT_PREFERENCES, 0)
    errors = [
        abs(model.predict(part) - part.ratings).mean()
        for model, part in [(plain, reviews.take(own).anonymous()), (weights, reviews.take(own))]
    ]
    preferences = weights.preferences[reviewer].astype(float).round(3)
    return table(
        "jin-case-study-preferences",
        f"The strongest preferences of any one reviewer in {corpus.name}",
        [column("aspect", "Aspect"), column("preference", "Preference, stars", 3)],
        [
            {"aspect": name, "preference": value}
            for name, value in zip(corpus.aspect_names, preferences, strict=True)
        ],
        f"Learnt from {(corpus.reviewers[train] == reviewer).sum()} reviews. On the same "
        f"reviewer's {len(own)} test reviews, MAE is {errors[0]:.2f} without them and "
        f"{errors[1]:.2f} with them.",
    )


def _neighbours(laboratory: Laboratory, corpora: Sequence[RatedCorpus]) -> Table:
    query = laboratory.kept(
        lambda: laboratory.skip_thoughts(tokenise([_SEED_REVIEW], laboratory.stages.vocabulary)),
        "seed review",
    )
    rows = []
    for corpus in corpora:
        (found,), (similarities,) = nearest(query, corpus.skip_thoughts(), _NEIGHBOURS)
        rows += [
            {
                "setting": corpus.name,
                "id": corpus.rows[i].review.id,
                "stars": float(corpus.ratings[i]),
                "similarity": round(float(similarity), 3),
            }
            for i, similarity in zip(found, similarities, strict=True)
        ]
    columns = [
        column("setting", "Corpus"),
        column("id", "Review"),
        column("stars", "Stars", 0),
        column("similarity", "Cosine", 3),
    ]
    return table(
        _NEIGHBOURS_TABLE,
        f'The nearest reviews to "{_SEED_REVIEW}" by skip-thought vector',
        columns,
        rows,
        "The paper's two neighbours are both negative, at 0.746 and 0.714. "
        "The texts may not be redistributed: the command shows them when it is given the corpora.",
    )
