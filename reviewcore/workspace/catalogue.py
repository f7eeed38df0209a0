"""Collections: their names, and what each holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from reviewcore.rating.presets import PRESETS
from reviewcore.review import InputError, Verdict
from reviewcore.workspace import jobs, log
from reviewcore.workspace.contents import plain, storable
from reviewcore.workspace.database import Scope, Sql, column, scalar
from reviewcore.workspace.filters import verdict_condition
from reviewcore.workspace.settings import policy_in_force

MAX_NAME = 200


@dataclass(frozen=True, slots=True)
class Summary:
    reviews: int
    #: Reviews that wait for their first score, and so have no verdict.
    unscored: int
    verdicts: Mapping[Verdict, int]
    statuses: Mapping[log.Status, int]
    #: The versions of the models whose scores are stored.
    models: list[str]

    @property
    def assessed(self) -> int:
        """What a share of flagged reviews divides by."""
        return self.reviews - self.unscored - self.verdicts["not_assessed"]


def clean_name(name: str, kind: str) -> str:
    name = storable(plain(name))
    if not 0 < len(name) <= MAX_NAME:
        raise InputError(f"Give the {kind} a name of 1 to {MAX_NAME} characters.")
    return name


def collection_id(sql: Sql, name: str) -> int | None:
    found: int | None = scalar(sql, "SELECT id FROM collections WHERE name = ?", name)
    return found


def ensure_collection(sql: Sql, name: str) -> int:
    sql.execute("INSERT OR IGNORE INTO collections (name) VALUES (?)", [name])
    return int(collection_id(sql, name) or 0)


def rename(scope: Scope, name: str, *, by: str = log.LOCAL_USER) -> None:
    name = clean_name(name, "collection")
    with scope.db.write() as sql:
        before = scope.row(sql)["name"]
        if collection_id(sql, name) not in (None, scope.id):
            raise InputError(f"There is already a collection named {name}. Choose another name.")
        sql.execute("UPDATE collections SET name = ? WHERE id = ?", [name, scope.id])
        log.append(sql, by, "rename", scope.id, before=before, after=name)


def check_preset(preset: str | None) -> None:
    if preset is not None and preset not in PRESETS:
        raise InputError(f"There is no preset {preset}. Choose from {', '.join(PRESETS)}.")


def set_preset(scope: Scope, preset: str | None, *, by: str = log.LOCAL_USER) -> None:
    """Chooses the aspects to estimate (None: automatic), and marks the ratings as due."""
    check_preset(preset)
    with scope.db.write() as sql:
        if scope.row(sql)["preset"] != preset:
            sql.execute("UPDATE collections SET preset = ? WHERE id = ?", [preset, scope.id])
            log.append(sql, by, "preset", scope.id, preset=preset)
            jobs.request(sql, scope.id)


def summary(scope: Scope) -> Summary:
    """Counts by verdict and by status, under the policy in force."""
    with scope.db.read() as sql:
        scope.row(sql)
        policy = policy_in_force(sql)

        def count(condition: str) -> int:
            query = f"SELECT count(*) FROM reviews WHERE collection = ? AND {condition}"
            return int(scalar(sql, query, scope.id))

        unscored = count("model IS NULL")
        verdicts: dict[Verdict, int] = {
            verdict: count(verdict_condition(verdict, policy))
            for verdict in ("flag", "unsure", "clear")
        }
        verdicts["not_assessed"] = count("evidence IS NULL") - unscored
        statuses = {s: count(f"status != 'open' AND status = '{s}'") for s in get_args(log.Status)}
        total = unscored + sum(verdicts.values())
        statuses["open"] = total - sum(statuses.values())
        models = [""]
        following = "SELECT min(model) FROM reviews WHERE collection = ? AND model > ?"
        while model := scalar(sql, following, scope.id, models[-1]):
            models.append(model)
    return Summary(total, unscored, verdicts, statuses, models[1:])


def products(scope: Scope) -> dict[str, int]:
    """Each product with its number of reviews, most reviewed first."""
    with scope.db.read() as sql:
        return dict(
            column(
                sql,
                "SELECT json_array(product, count(*)) FROM reviews WHERE collection = ?"
                " AND product IS NOT NULL GROUP BY product ORDER BY count(*) DESC, product",
                scope.id,
                nested=True,
            )
        )


def sources(scope: Scope) -> list[str]:
    """The shops or platforms that the collection's reviews came from."""
    with scope.db.read() as sql:
        return column(sql, "SELECT name FROM sources WHERE collection = ? ORDER BY id", scope.id)
