"""A user's file in, reviews out."""

from reviewcore.reading.findings import (
    Layout,
    OpenQuestionError,
    Problem,
    Problems,
    Question,
    ReadingWarning,
)
from reviewcore.reading.options import FIELDS, ReadOptions
from reviewcore.reading.review_file import (
    ReviewFile,
    open_reviews,
    read_reviews,
    reviews_from_frame,
    split_pasted,
)

__all__ = [
    "FIELDS",
    "Layout",
    "OpenQuestionError",
    "Problem",
    "Problems",
    "Question",
    "ReadOptions",
    "ReadingWarning",
    "ReviewFile",
    "open_reviews",
    "read_reviews",
    "reviews_from_frame",
    "split_pasted",
]
