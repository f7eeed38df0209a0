"""A backup is itself a workspace: to restore it, open its folder."""

from __future__ import annotations

import os
import tempfile
from contextlib import closing
from pathlib import Path

from reviewcore.review import InputError
from reviewcore.workspace.database import FILE_NAME, Database, Scope, column
from reviewcore.workspace.erasure import drop_collection, scrub


def backup_workspace(db: Database, folder: str | os.PathLike[str]) -> Path:
    """Copies the whole workspace, even while it is in use. Returns the new database file."""
    return _backup(db, Path(folder).expanduser(), None)


def backup_collection(scope: Scope, folder: str | os.PathLike[str]) -> Path:
    """Copies one collection with its scores, decisions and log. Returns the new database file."""
    with scope.db.read() as sql:
        scope.row(sql)
    return _backup(scope.db, Path(folder).expanduser(), scope.id)


def _backup(db: Database, folder: Path, only: int | None) -> Path:
    target = folder / FILE_NAME
    if target.exists():
        raise InputError(f"{folder} already holds a workspace. Back up to a new folder.")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as drafts:
            draft = Path(drafts, FILE_NAME)
            draft.touch(mode=0o600)
            with db.explained(), closing(db.connect()) as sql:
                sql.execute("VACUUM INTO ?", [str(draft)])
            with Database(drafts) as copy:
                if only is not None:
                    _keep_only(copy, only)
                scrub(copy)
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            draft.rename(target)
    except OSError as error:
        raise InputError(f"Cannot back up to {folder}: {error.strerror}.") from error
    return target


def _keep_only(copy: Database, collection: int) -> None:
    with copy.write() as sql:
        others = "SELECT id FROM collections UNION SELECT collection FROM log WHERE collection"
        for other in set(column(sql, others)) - {collection}:
            drop_collection(sql, other)
        seals = sql.execute("SELECT name, sql FROM sqlite_schema WHERE name GLOB 'sealed_*'")
        definitions = dict(seals)
        for name in definitions:
            sql.execute(f"DROP TRIGGER {name}")
        foreign = "SELECT id FROM log WHERE collection != ? OR action = 'delete'"
        sql.execute(f"DELETE FROM changes WHERE entry IN ({foreign})", [collection])
        sql.execute(f"DELETE FROM log WHERE id IN ({foreign})", [collection])
        for definition in definitions.values():
            sql.execute(definition)
