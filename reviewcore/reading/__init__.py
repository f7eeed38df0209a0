"""A user's file in, reviews out."""

from reviewcore.reading.findings import (
    ColumnError,
    Layout,
    OpenQuestionError,
    Problem,
    Problems,
    Question,
    ReadingWarning,
)
from reviewcore.reading.options import FIELDS, ReadOptions
from reviewcore.reading.paragraphs import split_pasted
from reviewcore.reading.review_file import (
    ReviewFile,
    open_reviews,
    read_reviews,
    reviews_from_frame,
)

__all__ = [
    "FIELDS",
    "ColumnError",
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
