"""Our entry on the benchmark: kernel ridge regression over several views of each text.

With a few thousand texts, how alike each pair is fits in memory. Every view is then one matrix,
views are joined by their mean, and a fold is fitted by one linear solve.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from reviewcore.text.tokens import TOKEN
from reviewcore.training.papers.benchmark import Fold

_RIDGE = 0.1
_SELF_TRAINING_ROUNDS = 6
# Columns that more rows than this fill are multiplied as a dense block, which is faster.
_DENSE_FROM = 60


@dataclass(frozen=True)
class KernelModel:
    """The views are made from all the texts at once, and from no label."""

    #: How often each text has each word and word pair.
    terms: sparse.csr_matrix
    #: `[views, texts, texts]`: the views that are the same in every fold.
    views: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str]) -> "KernelModel":
        def counted(**options: object) -> sparse.csr_matrix:
            return CountVectorizer(min_df=2, dtype=np.float32, **options).fit_transform(texts)

        terms = counted(token_pattern=TOKEN.pattern, ngram_range=(1, 2))
        characters = counted(analyzer="char", lowercase=False, ngram_range=(1, 5))
        return cls(terms, _cosines(_tf_idf(characters))[None])

    def with_views(self, views: np.ndarray) -> "KernelModel":
        return replace(self, views=np.concatenate([self.views, views]))

    def scores(self, fold: Fold) -> np.ndarray:
        """Each test row's score for each class, as that class against the rest."""
        classes, known = np.unique(fold.labels), len(fold.train)
        rows = np.concatenate([fold.train, fold.test])
        present = self.terms[rows].sign()

        def score(label: int) -> np.ndarray:
            inside = fold.labels == label
            weights = _naive_bayes(present[:known], inside)
            kernel = self._kernel(rows, present.multiply(weights)) + 1
            system = kernel[:known, :known] + _RIDGE * np.eye(known)
            return kernel[known:, :known] @ linalg.solve(system, 2.0 * inside - 1, assume_a="pos")

        if len(classes) == 2:
            return np.outer(score(classes[1]), [-1, 1])
        return np.column_stack([score(label) for label in classes])

    def adapted_scores(self, fold: Fold) -> np.ndarray:
        """The same for two classes, where the test rows are of another domain. It is transductive.

        Each domain is centred on its own mean. Then the test rows join the training rows with
        guessed labels, and each is guessed again by a model that has left out its own guess.
        """
        known = len(fold.train)
        rows = np.concatenate([fold.train, fold.test])
        kernel = self._kernel(rows, _tf_idf(self.terms[rows]))
        for domain in (slice(known), slice(known, None)):
            kernel[domain] -= kernel[domain].mean(0)
            kernel[:, domain] -= kernel[:, domain].mean(1, keepdims=True)
        system = kernel + 1 + _RIDGE * np.eye(len(rows))
        labels = 2.0 * (fold.labels == fold.labels.max()) - 1
        scores = system[known:, :known] @ linalg.solve(system[:known, :known], labels)
        inverse = linalg.inv(system)[known:]
        for _ in range(_SELF_TRAINING_ROUNDS):
            guesses = np.tanh(2 * scores / scores.std())
            scores = guesses - inverse @ np.concatenate([labels, guesses]) / inverse.diagonal(known)
            scores -= scores.mean()
        return np.outer(scores, [-1, 1])

    def _kernel(self, rows: np.ndarray, terms: sparse.csr_matrix) -> np.ndarray:
        views = [_cosines(terms), *(view[np.ix_(rows, rows)] for view in self.views)]
        return np.stack(views).mean(0, np.float64)


def _naive_bayes(present: sparse.csr_matrix, inside: np.ndarray) -> np.ndarray:
    """How much likelier each term is inside the class than outside it, as a logarithm."""
    within, without = (1 + side.astype(np.float32) @ present for side in (inside, ~inside))
    return np.log(within / within.sum() * without.sum() / without)


def _tf_idf(counts: sparse.csr_matrix) -> sparse.csr_matrix:
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


def _cosines(features: sparse.csr_matrix) -> np.ndarray:
    columns = normalize(features).tocsc()
    common = columns.getnnz(0) > _DENSE_FROM
    dense, rest = columns[:, common].toarray(), columns[:, ~common].tocsr()
    return dense @ dense.T + (rest @ rest.T).toarray()
