"""The one analyzer that every session shares, loaded when first needed."""

from __future__ import annotations

import threading
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reviewcore.analyzer import Analyzer

_loading = threading.Lock()


@cache
def _load() -> Analyzer:
    from reviewcore.analyzer import Analyzer

    return Analyzer.load()


def analyzer() -> Analyzer:
    """Waits for the models. A failure is not remembered, so a repaired folder needs no restart."""
    with _loading:
        return _load()
