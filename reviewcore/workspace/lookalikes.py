"""The reviews nearest in meaning to one review, by exact cosine."""

from __future__ import annotations

import threading
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from reviewcore.forensics.neighbours import nearest
from reviewcore.workspace.database import AMONG, Database, Scope, Sql, listed
from reviewcore.workspace.items import Item, load_items

_BLOCK = 8192


class LookAlike(NamedTuple):
    item: Item
    similarity: float


@dataclass
class _Vectors:
    """One collection's vectors from one encoder, in blocks, extended as scoring goes on."""

    collection: int
    encoder: str
    ids: list[np.ndarray] = field(default_factory=list)
    blocks: list[np.ndarray] = field(default_factory=list)

    def catch_up(self, sql: Sql) -> None:
        cursor = sql.execute(
            "SELECT id, vector FROM vectors WHERE collection = ? AND encoder = ? AND id > ?"
            " ORDER BY id",
            [self.collection, self.encoder, int(self.ids[-1][-1]) if self.ids else 0],
        )
        while rows := cursor.fetchmany(_BLOCK):
            ids, blobs = zip(*rows, strict=True)
            block = np.frombuffer(b"".join(blobs), "<f2").reshape(len(ids), -1)
            self.ids.append(np.array(ids))
            self.blocks.append(block.astype(np.float32))

    def closest(self, query: np.ndarray, k: int) -> dict[int, float]:
        # Stored vectors are of unit length, so a product shortlists each block.
        places = [np.argpartition(b @ query, -min(k, len(b)))[-k:] for b in self.blocks]
        ids = np.concatenate([block[p] for block, p in zip(self.ids, places, strict=True)])
        shortlist = np.vstack([block[p] for block, p in zip(self.blocks, places, strict=True)])
        rows, similarities = nearest(query[None], shortlist, k)
        pairs = zip(rows[0], similarities[0], strict=True)
        return {int(ids[row]): float(similarity) for row, similarity in pairs if row >= 0}


_loaded: WeakKeyDictionary[Database, _Vectors] = WeakKeyDictionary()
_loading = threading.Lock()


def look_alikes(scope: Scope, number: int, k: int = 5) -> list[LookAlike]:
    """Closest first. Neighbours in meaning, which need not be copies. Empty until it is scored."""
    with _loading, scope.db.read() as sql:
        own = sql.execute(
            "SELECT id, encoder, vector FROM vectors WHERE review = ? AND collection = ?",
            [number, scope.id],
        ).fetchone()
        if own is None:
            return []
        query = np.frombuffer(own["vector"], "<f2").astype(np.float32)
        vectors = _loaded.get(scope.db)
        while True:
            if not vectors or (vectors.collection, vectors.encoder) != (scope.id, own["encoder"]):
                vectors = _loaded[scope.db] = _Vectors(scope.id, own["encoder"])
            vectors.catch_up(sql)
            found = vectors.closest(query, k + 1)
            owners = dict(
                sql.execute(f"SELECT id, review FROM vectors WHERE id {AMONG}", [listed(found)])
            )
            if len(owners) == len(found):
                break
            vectors = None  # it holds a review that has since been edited or erased
        similarity = {owners[i]: value for i, value in found.items() if i != own["id"]}
        items = load_items(sql, scope.id, list(similarity)[:k])
    return [LookAlike(item, similarity[item.number]) for item in items]
