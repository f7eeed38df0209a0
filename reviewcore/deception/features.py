"""The discrete features: words and word pairs, parts of speech and word classes."""

import numpy as np

from reviewcore.text.batch import TokenBatch
from reviewcore.text.vocabulary import START, Vocabulary
from reviewcore.text.word_classes import WORD_CLASSES

#: Words and hashed word pairs share this many numbers.
TERM_SPACE = 1 << 22

#: Penn Treebank tags, grouped under names that can be shown to an analyst.
_PARTS_OF_SPEECH = {
    "nouns": "NN NNS",
    "adjectives": "JJ",
    "comparisons": "JJR RBR JJS RBS",
    "adverbs": "RB",
    "verbs in the past tense": "VBD",
    "participles": "VBN VBG",
    "verbs in the present tense": "VB VBP VBZ",
    "words such as would and could": "MD",
    "articles": "DT",
    "prepositions": "IN TO",
    "names and unknown words": "NNP",
    "conjunctions": "CC",
    "pronouns": "PRP PRP$",
    "slang and misspellings": "FW",
}
_RARITY = {"everyday words": (3, 300), "common words": (300, 2_000), "rare words": (6_000, None)}
# These count a review's distinct terms, not its tokens.
_VARIETY = ("different words", "different word pairs", "unusual word pairs")
CATEGORIES = (*WORD_CLASSES, *_PARTS_OF_SPEECH, *_RARITY, *_VARIETY)
#: Any short review has more different words than most, so that is no reason to give a reader.
IS_TELLING = np.array([name not in _VARIETY[:2] for name in CATEGORIES])

# A short review's rates are pulled towards the usual ones, as if it had this many more words.
_RATE_SMOOTHING = 25


def category_table(vocabulary: Vocabulary) -> np.ndarray:
    """Whether each word is in each of the CATEGORIES that count tokens."""
    rank = np.arange(len(vocabulary))
    tags_of_words = np.where(vocabulary.is_name, "NNP", vocabulary.tags)
    return np.column_stack(
        [
            vocabulary.membership(WORD_CLASSES.values()),
            *(np.isin(tags_of_words, tags.split()) for tags in _PARTS_OF_SPEECH.values()),
            *(np.isin(rank, rank[first:last]) for first, last in _RARITY.values()),
        ]
    ).astype(np.float32)


def excess(counts: np.ndarray, sizes: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """How far each category's rate lies above its usual rate, on comparable scales."""
    sizes = sizes[:, None].astype(np.float32)
    return (counts - sizes * usual) / (sizes + _RATE_SMOOTHING) / np.sqrt(usual + 1e-3)


class Terms:
    """The distinct words and word pairs of each review, in order of review.

    A word's term is its id. Pairs are hashed into the buckets that follow the words.
    """

    def __init__(self, batch: TokenBatch, words: int) -> None:
        self.batch = batch
        self.previous = np.roll(batch.ids, 1)
        self.previous[batch.first_tokens] = START
        pairs = ((self.previous * words + batch.ids) * 2654435761 >> 13) % (TERM_SPACE - words)
        terms = np.concatenate([batch.ids, words + pairs])
        # One sort of (review, term, place in the review), packed into an integer.
        first = batch.first_tokens[batch.first_sentences]
        place = np.arange(len(batch.ids)) - first[batch.review_of_token]
        keys = np.sort(np.tile(batch.review_of_token << 42 | place, 2) | terms << 20)
        is_new = np.diff(keys >> 20, prepend=-1) != 0
        heads, tails = keys[is_new], keys[np.roll(is_new, -1)]
        self.review = heads >> 42
        self.term = (heads >> 20) % TERM_SPACE
        #: The token at which the term is first seen.
        self.first = first[self.review] + heads % (1 << 20)
        last = first[self.review] + tails % (1 << 20)
        self._sentence = batch.sentence_of_token[self.first]
        self._in_one_sentence = self._sentence == batch.sentence_of_token[last]

    def sums(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each column's sum over each review's terms, and over those that only one sentence has."""
        reviews, sentences = len(self.batch), len(self.batch.lengths)
        # Terms that several sentences share go to one spare bin for each review.
        bins = np.where(self._in_one_sentence, self._sentence, sentences + self.review)
        sums = np.stack([np.bincount(bins, v, sentences + reviews) for v in values.T], 1)
        own, shared = sums[:sentences], sums[sentences:]
        return np.add.reduceat(own, self.batch.first_sentences) + shared, own
