"""Review moderation: deception probabilities, ratings, aspects and neighbours."""

from importlib import import_module
from typing import Any

# Imported on first use, since torch alone takes seconds.
_HOMES = {
    "Analysis": "review",
    "Analyzer": "analyzer",
    "InputError": "review",
    "Review": "review",
    "Workspace": "workspace",
    "read_reviews": "reading",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'reviewcore' has no attribute {name!r}")
    return getattr(import_module(f"reviewcore.{_HOMES[name]}"), name)
