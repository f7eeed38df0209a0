"""A user's own category, defined by a few words or example sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from reviewcore.complaints.finder import ComplaintFinder
from reviewcore.complaints.phrases import ends_clause
from reviewcore.review import MAX_REVIEW_CHARACTERS, Complaint, Field, InputError, Kind, Review
from reviewcore.text.batch import tokenise
from reviewcore.text.tokens import TOKEN, normalise
from reviewcore.text.vocabulary import Vocabulary

MAX_EXAMPLES = 50
MAX_EXAMPLE_WORDS = 40
DEFAULT_CLOSENESS = 0.7

_CHUNK = 1_000
#: A word counts for nothing up to the first cosine, and as the example's own from the second.
_UNRELATED, _SAME = 0.55, 0.85
#: An example of up to this many tokens is a phrase, all of whose words matter alike.
_PHRASE = 4
_NEGATION_REACH = 4
_NEGATION = re.compile(
    r"no|not|never|without|none|zero|nor|cannot|\w+n't|(?:do|does|did|is|was|has|have|ca|wo)nt"
)
#: "Never stops leaking" and "I can't believe it leaked" deny nothing.
_UNDOES_NEGATION = re.compile(r"stop(?:s|ped)?|believe|only|why|rid")
_CONTENT_TAGS = ("NN", "JJ", "VB", "FW", "RB")
#: "Throw up" is not "throw away".
_PARTICLES = ("up", "out", "off", "down")
_LIGHT = re.compile(
    r"is|are|was|were|be|been|am|has|have|had|do|does|did|get|gets|got|getting|give|gives|gave"
    r"|make|makes|made|feel|feels|felt|keep|keeps|kept|start|started|use|used|using|very|really"
    r"|so|just|too|vape|vapes|vaping|product|stuff|thing|time|\w+'(?:s|m|ve|d|re|ll)"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|e?s|e|y)$")


class _Example(NamedTuple):
    #: Its words' columns in the table of likeness, and their weights, which sum to 1.
    columns: np.ndarray
    weights: np.ndarray
    negated: bool
    #: The most tokens over which a match may spread.
    reach: int


class OwnCategory:
    """Finds sentences with an example's words, or words that mean much the same, in any order.

    "Metallic taste" finds "tastes like metal" and not "no metallic taste". `closeness` is the
    share of an example that must be matched: lower finds more.
    """

    def __init__(
        self,
        finder: ComplaintFinder,
        name: str,
        examples: Sequence[str],
        kind: Kind = "health",
        closeness: float = DEFAULT_CLOSENESS,
    ) -> None:
        self.name, self.kind, self.closeness = name.strip(), kind, closeness
        listed = [examples] if isinstance(examples, str) else examples
        spelt = [words for example in listed if (words := _words(example))]
        if not self.name or not 0 < len(spelt) <= MAX_EXAMPLES:
            raise InputError(f"Give the category a name and 1 to {MAX_EXAMPLES} words or examples.")
        if max(map(len, spelt)) > MAX_EXAMPLE_WORDS:
            raise InputError(f"Shorten each example to at most {MAX_EXAMPLE_WORDS} words.")
        if not 0 < closeness <= 1:
            raise InputError(f"Give a closeness above 0 and up to 1, not {closeness}.")
        known, self._known = finder.lexicon, len(finder.lexicon)
        forms = (w + ending for words in spelt for w in words for ending in ("", "s", "ed", "ing"))
        words = list(dict.fromkeys([*known.words, *forms]))
        tags = [*known.known.tags, *["NN"] * (len(words) - len(known.known))]
        self._vocabulary = Vocabulary(words, tags)
        columns: dict[int, int] = {}
        self._examples = [self._example(own, columns) for own in spelt]
        self._likeness = _likeness(finder.meanings, words, list(columns))

    def related_words(self, most: int = 20) -> list[str]:
        """The commonest words that stand for one of the examples', to show what will be found."""
        related = np.flatnonzero(self._likeness[: self._known].max(1) >= self.closeness)
        return [self._vocabulary.words[i] for i in related[:most]]

    def find(self, reviews: Iterable[Review]) -> Iterator[tuple[Complaint, ...]]:
        """Each review's matches, in its title and then its text: one a sentence at most."""
        remaining = iter(reviews)
        while chunk := list(islice(remaining, _CHUNK)):
            titles = self._matches([review.title or "" for review in chunk], "title")
            texts = self._matches([review.text for review in chunk], "text")
            yield from (a + b for a, b in zip(titles, texts, strict=True))

    def _example(self, words: list[str], columns: dict[int, int]) -> _Example:
        index, tags = self._vocabulary.index, self._vocabulary.tags
        plain = [word for word in dict.fromkeys(words) if not _NEGATION.fullmatch(word)] or words
        content = [
            word
            for word in plain
            if word in _PARTICLES
            or (tags[index[word]].startswith(_CONTENT_TAGS) and not _LIGHT.fullmatch(word))
        ]
        ids = np.array([index[word] for word in content or plain])
        # Words are numbered by falling frequency, and the rare ones carry a sentence's point.
        weights = np.ones(len(ids)) if len(words) <= _PHRASE else np.log1p(ids / 50) ** 2
        places = [words.index(word) for word in content or plain]
        return _Example(
            np.array([columns.setdefault(i, len(columns)) for i in ids.tolist()]),
            weights / weights.sum(),
            _negation(words, min(places), max(places) + 1) is not None,
            len(words) + 2 * len(ids),
        )

    def _matches(self, texts: list[str], field: Field) -> list[tuple[Complaint, ...]]:
        found: list[tuple[Complaint, ...]] = [()] * len(texts)
        within = (text if len(text) <= MAX_REVIEW_CHARACTERS else "" for text in texts)
        batch = tokenise(within, self._vocabulary)
        related = np.flatnonzero(self._likeness.max(1)[batch.ids])
        sentences, firsts = np.unique(batch.sentence_of_token[related], return_index=True)
        best = np.maximum.reduceat(self._likeness[batch.ids[related]], firsts)
        shares = np.stack([best[:, own.columns] @ own.weights for own in self._examples], 1)
        close = shares >= self.closeness - 1e-6
        for row in np.flatnonzero(close.any(1)):
            sentence = sentences[row]
            review, first = batch.review_of_sentence[sentence], batch.first_tokens[sentence]
            tokens = list(TOKEN.finditer(texts[review], *batch.spans[sentence].tolist()))
            likeness = self._likeness[batch.ids[first : first + len(tokens)]]
            words = [normalise(token[0]) for token in tokens]
            ranked = np.argsort(-shares[row], kind="stable")[: close[row].sum()]
            places = (self._place(self._examples[i], words, likeness) for i in ranked)
            if place := next(filter(None, places), None):
                span = tokens[place[0]].start(), tokens[place[1] - 1].end()
                found[review] += (Complaint(self.kind, self.name, False, field, *span),)
        return found

    def _place(
        self, example: _Example, words: list[str], likeness: np.ndarray
    ) -> tuple[int, int] | None:
        """The first tokens that match closely enough, and are negated only if the example is."""
        own = likeness[:, example.columns]
        for start in np.flatnonzero(own.any(1)).tolist():
            window = own[start : start + example.reach]
            best = window.max(0)
            if best @ example.weights >= self.closeness - 1e-6:
                used = start + window.argmax(0)[best > 0]
                first, end = int(used.min()), int(used.max()) + 1
                negation = _negation(words, first, end)
                if (negation is not None) == example.negated:
                    return first if negation is None else min(first, negation), end
        return None


def _words(example: str) -> list[str]:
    tokens = map(normalise, TOKEN.findall(example))
    return [token for token in tokens if token[:1].isalnum()]


def _negation(words: list[str], first: int, end: int) -> int | None:
    """The place of a negation among these words, or shortly before them in their clause."""
    for place in range(end - 1, max(0, first - _NEGATION_REACH) - 1, -1):
        word = words[place]
        if _NEGATION.fullmatch(word):
            return place
        if place < first and word and (ends_clause(word) or _UNDOES_NEGATION.fullmatch(word)):
            break
    return None


def _likeness(meanings: np.ndarray, words: list[str], chosen: list[int]) -> np.ndarray:
    """How far each word stands for each chosen one, from 0 to 1. Its other forms always do."""
    vectors = np.zeros((len(words), meanings.shape[1]), np.float32)
    vectors[: len(meanings)] = meanings / np.linalg.norm(meanings, axis=1)[:, None].clip(1e-6)
    likeness = ((vectors @ vectors[chosen].T - _UNRELATED) / (_SAME - _UNRELATED)).clip(0, 1)
    stems = np.array([hash(_ENDING.sub("", word)) for word in words])
    likeness[stems[:, None] == stems[chosen]] = 1
    return likeness
