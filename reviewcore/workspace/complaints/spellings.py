"""Merging the spellings of one product or brand. The reviews keep their own."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Literal

from reviewcore.review import InputError
from reviewcore.workspace import log
from reviewcore.workspace.contents import plain, storable
from reviewcore.workspace.database import Scope, Sql, column

Grouping = Literal["product", "brand"]

#: A number with its decimals, since 0.3 mg is not 3.0 mg; a word; or a sign that names a model.
_PARTS = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|\+")


def folded(name: str | None) -> str:
    """Names that differ only in letter case or spacing are one without being merged."""
    return plain(name).casefold()


def checked(grouping: Grouping) -> Grouping:
    if grouping not in ("product", "brand"):
        raise InputError(f"Group by product or by brand, not by {grouping!r}.")
    return grouping


def load_merges(sql: Sql, collection: int, grouping: Grouping) -> dict[str, str]:
    query = "SELECT spelling, name FROM merges WHERE collection = ? AND grouping = ? ORDER BY 2, 1"
    return dict(sql.execute(query, [collection, checked(grouping)]))


def merges(scope: Scope, grouping: Grouping = "product") -> dict[str, str]:
    """Each spelling that was merged, with the name that it is counted under."""
    with scope.db.read() as sql:
        return load_merges(sql, scope.id, grouping)


def merge_names(
    scope: Scope,
    spellings: Iterable[str],
    into: str,
    grouping: Grouping = "product",
    *,
    by: str = log.LOCAL_USER,
) -> None:
    """Counts these spellings, and any that were merged into them, under the name `into`."""
    into = storable(plain(into))
    others = {folded(name): storable(plain(name)) for name in spellings}
    others.pop(folded(into), None)
    if not others:
        raise InputError("Choose at least two different spellings to merge.")
    with scope.db.write() as sql:
        query = f"SELECT DISTINCT {checked(grouping)} FROM reviews WHERE collection = ?"
        known = {folded(name) for name in column(sql, query, scope.id)} - {""}
        if unknown := [name for name in (into, *others.values()) if folded(name) not in known]:
            raise InputError(f"No review names the {grouping} “{unknown[0]}”. Check its spelling.")
        before = load_merges(sql, scope.id, grouping)
        after = {s: name for s, name in before.items() if folded(s) not in {*others, folded(into)}}
        after = {s: into if folded(name) in others else name for s, name in after.items()}
        _store(sql, scope.id, grouping, after | dict.fromkeys(others.values(), into))
        log.append(
            sql, by, "merge", scope.id, grouping=grouping, spellings=[*others.values()], into=into
        )


def unmerge_name(
    scope: Scope, spelling: str, grouping: Grouping = "product", *, by: str = log.LOCAL_USER
) -> None:
    """Counts a merged spelling by itself again."""
    with scope.db.write() as sql:
        before = load_merges(sql, scope.id, grouping)
        after = {s: name for s, name in before.items() if folded(s) != folded(spelling)}
        if after == before:
            raise InputError(f"“{spelling}” is not merged into another {grouping}.")
        _store(sql, scope.id, grouping, after)
        log.append(sql, by, "unmerge", scope.id, grouping=grouping, spelling=storable(spelling))


def _store(sql: Sql, collection: int, grouping: Grouping, merged: dict[str, str]) -> None:
    sql.execute("DELETE FROM merges WHERE collection = ? AND grouping = ?", [collection, grouping])
    sql.executemany(
        "INSERT INTO merges VALUES (?, ?, ?, ?)",
        ((collection, grouping, *pair) for pair in merged.items()),
    )


def likely_spellings(names: Iterable[str]) -> list[list[str]]:
    """Sets of names that differ only in punctuation, accents or where the spaces fall."""
    alike: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names:
        parts = _PARTS.findall(unicodedata.normalize("NFKD", name.casefold()))
        numbers = [part for part in parts if part[0].isdigit()]
        alike["".join(parts), *numbers].append(name)
    return [own for key, own in alike.items() if key[0] and len(own) > 1]
