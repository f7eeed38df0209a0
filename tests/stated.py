"""Made-up reviews that state their own complaints, so that counts do not hang on the weights."""

from dataclasses import replace

from reviewcore.complaints.categories import CATEGORIES
from reviewcore.review import Complaint, Review

TEXT = "Something went wrong with this one on the second day."


def stating(*said, text=TEXT, evidence=-9, stars=3, **fields):
    """`said` are categories, with ! for a serious one, or "unread"."""
    extra = {"said": " ".join(said), "evidence": str(evidence), "stars": str(stars)}
    return Review(text, extra=extra, **fields)


class Stated:
    """The real models, but with the findings that each review states."""

    def __init__(self, analyzer):
        self.real, self.version, self.blind_to = analyzer, "stated", set()

    def __getattr__(self, name):
        return getattr(self.real, name)

    def score_texts(self, reviews):
        return list(map(self._as_stated, reviews, self.real.score_texts(reviews)))

    def _as_stated(self, review, scores):
        said = [word for word in review.extra["said"].split() if word not in self.blind_to]
        if "unread" in said:
            return replace(scores, complaints=None, mentions=(), evidence=None, stars=None)
        found = [
            Complaint(CATEGORIES[key].kind, key, key != word, "text", 0, min(20, len(review.text)))
            for word in said
            for key in [word.rstrip("!")]
        ]
        return replace(
            scores,
            complaints=tuple(own for own in found if own.kind != "mention"),
            mentions=tuple(own for own in found if own.kind == "mention"),
            evidence=float(review.extra["evidence"]),
            stars=float(review.extra["stars"]),
        )
