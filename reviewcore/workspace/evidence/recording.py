"""The job's step that compares a collection's reviews and stores what it finds."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

import numpy as np

from reviewcore.forensics.behaviour import TESTS, WARN
from reviewcore.forensics.facts import FactSheet
from reviewcore.forensics.findings import Findings, investigate
from reviewcore.forensics.groups import joined, members
from reviewcore.forensics.layout import lay_out
from reviewcore.forensics.products import checks_of, product_results, tally
from reviewcore.review import Policy, TextScores
from reviewcore.workspace.contents import to_review
from reviewcore.workspace.database import (
    AMONG,
    Scope,
    Sql,
    batches,
    column,
    give_way,
    listed,
    scalar,
)
from reviewcore.workspace.settings import policy_in_force

_READ, _WRITTEN = 2000, 2000
#: Reading, comparing and writing as shares of the step, for its progress.
_READING, _WRITING = 0.35, 0.3
#: Leaves out a review that was edited or erased since it was read.
_STILL_SCORED = "FROM scores WHERE review = ?1"


def record(scope: Scope, model: str) -> Iterator[tuple[int, int]]:
    db, sheet = scope.db, FactSheet()
    with db.read() as sql:
        query = "SELECT id FROM reviews WHERE collection = ? AND model = ? ORDER BY id"
        due = column(sql, query, scope.id, model)
    read: list[int] = []
    for batch in batches(due, _READ):
        with db.read() as sql:
            stored = sql.execute(
                "SELECT c.*, r.evidence, r.text_stars, v.vector FROM reviews r"
                " JOIN contents c ON c.review = r.id"
                f" JOIN vectors v ON v.review = r.id WHERE r.id {AMONG} ORDER BY r.id",
                [listed(batch)],
            ).fetchall()
        sheet.add(list(map(to_review, stored)), list(map(_bare_scores, stored)))
        read += [row["review"] for row in stored]
        yield int(_READING * len(read)), len(due)
    if not read:
        return
    numbers, findings = np.array(read), investigate(sheet.facts())
    with db.write() as sql:
        _store_copies(sql, scope.id, numbers, findings)
        _store_campaigns(sql, scope.id, numbers, findings)
    for rows in np.array_split(np.arange(len(numbers)), len(numbers) // _WRITTEN + 1):
        lines = _finding_lines(numbers, findings, rows)
        with db.write() as sql:
            _store_findings(sql, lines)
        yield int(len(due) - _WRITING * (len(numbers) - rows[-1])), len(due)
        give_way()
    with db.read() as sql:
        policy = policy_in_force(sql)
    checks = _product_lines(numbers, findings, policy)
    rows, points = lay_out(findings.facts.vectors, np.flatnonzero(findings.suspect(policy)))
    with db.write() as sql:
        _replace(sql, "product_checks", scope.id, checks)
        _replace(sql, "places", scope.id, _lines(numbers[rows], *points.T))
    yield len(due), len(due)


def _bare_scores(row: sqlite3.Row) -> TextScores:
    """Only what a FactSheet reads, which spares decoding every explanation."""
    vector = np.frombuffer(row["vector"], "<f2")
    return TextScores(None, row["evidence"], None, (), (), (), row["text_stars"], vector, vector)


def _lines(*columns: np.ndarray) -> list[tuple[Any, ...]]:
    return list(zip(*(one.tolist() for one in columns), strict=True))


def _replace(sql: Sql, table: str, collection: int, lines: list[tuple[Any, ...]]) -> None:
    """For a table whose columns are the collection, a review and the rest of a line."""
    sql.execute(f"DELETE FROM {table} WHERE collection = ?", [collection])
    if lines:
        values = ", ".join(f"?{place + 1}" for place in range(len(lines[0])))
        sql.executemany(f"INSERT INTO {table} SELECT {collection}, {values} {_STILL_SCORED}", lines)


def _store_copies(sql: Sql, collection: int, numbers: np.ndarray, findings: Findings) -> None:
    copies = findings.copies
    rows = np.flatnonzero(copies.group >= 0)
    wordings = joined(copies.group[rows], np.unique(copies.wording[rows], return_inverse=True)[1])

    def first(keys: np.ndarray) -> np.ndarray:
        """A review's number stands for each key, so that no hash of a text is stored."""
        _, firsts, places = np.unique(keys, return_index=True, return_inverse=True)
        return numbers[rows][firsts][places]

    lines = _lines(numbers[rows], first(copies.group[rows]), first(wordings), copies.original[rows])
    _replace(sql, "copies", collection, lines)
    pairs = np.unique(np.r_[copies.paraphrases, copies.paraphrases[:, ::-1]], axis=0)
    _replace(sql, "paraphrases", collection, _lines(*numbers[pairs].T))


def _store_campaigns(sql: Sql, collection: int, numbers: np.ndarray, findings: Findings) -> None:
    sql.execute("DELETE FROM campaigns WHERE collection = ?", [collection])
    for campaign in findings.campaigns:
        own = numbers[campaign.rows].tolist()
        if scalar(sql, f"SELECT count(*) FROM scores WHERE review {AMONG}", listed(own)) < len(own):
            continue  # the change that took a member has asked for another pass
        told = map(json.dumps, (campaign.reasons, campaign.effects))
        sql.execute(
            "INSERT INTO campaigns VALUES (?, ?, ?, ?, ?, ?)",
            [min(own), collection, campaign.strength, campaign.stance, *told],
        )
        sql.execute(
            "INSERT INTO members SELECT value, ? FROM json_each(?)", [min(own), listed(own)]
        )


def _finding_lines(
    numbers: np.ndarray, findings: Findings, rows: np.ndarray
) -> list[tuple[Any, ...]]:
    results = np.column_stack([findings.behaviour.results[test][rows] for test in TESTS])
    # Rounded, so that a small import leaves most rows, and their places in the indexes, alone.
    copied, conduct = (
        part[rows].astype(float).round(2)
        for part in (findings.copy_evidence, findings.behaviour_evidence)
    )
    worded = (results == WARN).any(1) | (conduct > 0)
    digits = (results + ord("0")).astype(np.uint8).view(f"S{len(TESTS)}").ravel().astype(str)
    return [
        (
            *line,
            "\n".join(findings.copies.reasons(row)),
            "\n".join(findings.behaviour.reasons(row)) if has_reasons else "",
        )
        for row, has_reasons, *line in _lines(rows, worded, numbers[rows], copied, conduct, digits)
    ]


def _store_findings(sql: Sql, lines: list[tuple[Any, ...]]) -> None:
    # SQLite stores NaN as NULL.
    sql.executemany(f"REPLACE INTO findings SELECT ?1, ?2, ?3, ?4, ?5, ?6 {_STILL_SCORED}", lines)
    total = "coalesce(evidence, 0) + copy_evidence + coalesce(behaviour_evidence, 0)"
    sql.execute(
        f"UPDATE reviews SET priority = {total} FROM findings"
        f" WHERE review {AMONG} AND id = review AND priority IS NOT {total}",
        [listed(line[0] for line in lines)],
    )


def _product_lines(
    numbers: np.ndarray, findings: Findings, policy: Policy
) -> list[tuple[Any, ...]]:
    products = findings.facts.products
    results = product_results(findings, policy)
    del results["text"]  # it follows the policy, so it is worked out when it is read
    tests = []
    for test, outcomes in results.items():
        made, hits = tally(outcomes, products)
        tests.append(list(zip(checks_of(test, made, hits), hits.tolist(), strict=True)))
    return [
        (int(numbers[rows[0]]), sum(check.result == "warn" for check, _ in own), json.dumps(own))
        for rows, *own in zip(members(products), *tests, strict=True)
    ]
