"""Paragraph vectors (Le & Mikolov 2014), a baseline in both papers."""

import numpy as np

from reviewcore.text.batch import TokenBatch

_SIZE = 100
# At gensim's default of 0.025, a short review's vector hardly leaves its random start.
_RATE = 0.1


def paragraph_vectors(batch: TokenBatch, epochs: int, seed: int) -> np.ndarray:
    """A vector a review, trained to predict the review's words. No label is involved."""
    from gensim.models.doc2vec import Doc2Vec, TaggedDocument

    names = np.arange(batch.ids.max() + 1).astype(str).astype(object)
    reviews = np.split(names[batch.ids], np.cumsum(batch.sizes)[:-1])
    documents = [TaggedDocument(words.tolist(), [i]) for i, words in enumerate(reviews)]
    # One worker, since threads make gensim's result depend on their timing.
    options = {"vector_size": _SIZE, "alpha": _RATE, "min_count": 2, "workers": 1}
    return Doc2Vec(documents, dm=0, epochs=epochs, seed=seed, **options).dv.vectors
