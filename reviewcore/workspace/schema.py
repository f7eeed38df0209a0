"""The tables. A database at version n has had the first n scripts of MIGRATIONS run on it.

Whatever is derived from a review references it with ON DELETE CASCADE, so erasure, undoing an
import and deleting a collection need no list of tables. What is derived from its *text*
references `scores` instead, and so also goes when the review is edited or scored again.
"""

APPLICATION_ID = int.from_bytes(b"RvCo")

_STORE = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE collections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    preset TEXT
);

CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT NOT NULL COLLATE NOCASE,
    UNIQUE (collection, name)
);

CREATE TABLE imports (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    digest BLOB NOT NULL,
    continues TEXT NOT NULL,  -- JSON: the sources that it was matched against
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    state TEXT NOT NULL,
    new INTEGER NOT NULL DEFAULT 0,
    changed INTEGER NOT NULL DEFAULT 0,
    unchanged INTEGER NOT NULL DEFAULT 0,
    erased INTEGER NOT NULL DEFAULT 0
);

-- Only what is filtered and sorted on, so that scans stay short. Ids are never used again,
-- since the log outlives the reviews.
CREATE TABLE reviews (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    collection INTEGER NOT NULL REFERENCES collections ON DELETE CASCADE,
    source INTEGER NOT NULL,
    added_by INTEGER NOT NULL,  -- the import
    key INTEGER NOT NULL,  -- key, content and digest: see contents.Stored
    content INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    version INTEGER NOT NULL DEFAULT 1,
    reviewer TEXT,
    product TEXT,
    stars REAL,  -- the rating on 1 to 5
    date INTEGER,  -- proleptic Gregorian ordinal
    model TEXT,  -- NULL until scored
    evidence REAL,
    priority REAL,  -- the queue's order: highest first, NULL last
    status TEXT NOT NULL DEFAULT 'open',
    reason TEXT,
    decision INTEGER NOT NULL DEFAULT 0,  -- the log entry that stands
    stamp INTEGER NOT NULL DEFAULT 0,  -- the last log entry that touched it
    audit INTEGER,  -- its place in the audit sample
    handed INTEGER  -- the version whose removal the platform was told of
);
CREATE INDEX reviews_by_priority
    ON reviews (collection, priority DESC, id, status, evidence, stars, date, model);
CREATE INDEX reviews_by_product
    ON reviews (collection, product, priority DESC, id, status, evidence, stars, date)
    WHERE product IS NOT NULL;
CREATE INDEX reviews_by_status
    ON reviews (collection, status, priority DESC, id, reason, evidence, stars, date)
    WHERE status != 'open';
CREATE INDEX reviews_by_reviewer ON reviews (collection, reviewer) WHERE reviewer IS NOT NULL;
CREATE INDEX reviews_by_evidence ON reviews (collection, evidence, stars);
CREATE INDEX reviews_by_model ON reviews (collection, model);
CREATE INDEX reviews_in_audit ON reviews (collection, audit) WHERE audit IS NOT NULL;
CREATE INDEX reviews_handed ON reviews (collection) WHERE handed IS NOT NULL;

CREATE TABLE contents (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    title TEXT,
    text TEXT NOT NULL,
    fields TEXT NOT NULL  -- JSON: the rest of the Review
);

CREATE VIRTUAL TABLE words USING fts5 (
    title, text, content = contents, content_rowid = review, columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER words_added AFTER INSERT ON contents BEGIN
    INSERT INTO words (rowid, title, text) VALUES (new.review, new.title, new.text);
END;
CREATE TRIGGER words_removed AFTER DELETE ON contents BEGIN
    INSERT INTO words (words, rowid, title, text)
    VALUES ('delete', old.review, old.title, old.text);
END;
CREATE TRIGGER words_edited AFTER UPDATE ON contents
WHEN new.text IS NOT old.text OR new.title IS NOT old.title BEGIN
    INSERT INTO words (words, rowid, title, text)
    VALUES ('delete', old.review, old.title, old.text);
    INSERT INTO words (rowid, title, text) VALUES (new.review, new.title, new.text);
END;

-- A review as it was before an import replaced it.
CREATE TABLE earlier (
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    replaced_by INTEGER NOT NULL,
    version INTEGER NOT NULL,
    decision INTEGER NOT NULL,
    reviewer TEXT,
    title TEXT,
    text TEXT NOT NULL,
    fields TEXT NOT NULL,
    UNIQUE (review, replaced_by)
);
CREATE INDEX earlier_by_import ON earlier (replaced_by);

CREATE TABLE scores (
    review INTEGER PRIMARY KEY REFERENCES reviews ON DELETE CASCADE,
    obstacle TEXT,
    machine_evidence REAL,
    text_stars REAL,
    explanation TEXT NOT NULL,  -- JSON: sentences, signs, complaints and mentions
    opinion BLOB NOT NULL
);

-- Ids only grow, so that a reader can fetch just the vectors that it has not seen.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    review INTEGER NOT NULL UNIQUE REFERENCES scores ON DELETE CASCADE,
    collection INTEGER NOT NULL,
    encoder TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE INDEX vectors_by_encoder ON vectors (collection, encoder);

CREATE TABLE ratings (
    review INTEGER PRIMARY KEY REFERENCES scores ON DELETE CASCADE,
    predicted REAL,
    aspects TEXT NOT NULL
);

CREATE TABLE jobs (
    collection INTEGER PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    state TEXT NOT NULL,
    requests INTEGER NOT NULL DEFAULT 1,
    step TEXT,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0,
    seconds_left REAL,
    error TEXT
);

-- The log and its changes hold nothing of a reviewer's, so they never need to be altered.
CREATE TABLE log (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    collection INTEGER,
    reason TEXT,
    undoes INTEGER,
    details TEXT NOT NULL
);
CREATE INDEX log_by_collection ON log (collection);
CREATE INDEX log_by_undone ON log (undoes) WHERE undoes IS NOT NULL;

CREATE TABLE changes (
    entry INTEGER NOT NULL REFERENCES log,
    review INTEGER NOT NULL,
    previous INTEGER NOT NULL,  -- the decision that stood before
    decision INTEGER NOT NULL,  -- and after: this entry, or the one that an undo restores
    status TEXT NOT NULL,
    reason TEXT,
    version INTEGER NOT NULL,
    deception REAL,
    verdict TEXT,
    model TEXT,
    PRIMARY KEY (entry, review)
) WITHOUT ROWID;
CREATE INDEX changes_by_review ON changes (review);

-- The only writer of a review's status, so that none can miss the log.
CREATE TRIGGER change_applied AFTER INSERT ON changes BEGIN
    UPDATE reviews
    SET status = new.status, reason = new.reason, decision = new.decision, stamp = new.entry
    WHERE id = new.review;
END;

CREATE TRIGGER sealed_log_update BEFORE UPDATE ON log
BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE TRIGGER sealed_log_delete BEFORE DELETE ON log
BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE TRIGGER sealed_changes_update BEFORE UPDATE ON changes
BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE TRIGGER sealed_changes_delete BEFORE DELETE ON changes
BEGIN SELECT raise(ABORT, 'the log is append-only'); END;

-- Apart from the log, since a note may quote a reviewer who later asks to be erased.
CREATE TABLE notes (entry INTEGER PRIMARY KEY REFERENCES log, note TEXT NOT NULL);

CREATE TABLE handoffs (
    entry INTEGER NOT NULL,
    review INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    line TEXT NOT NULL,
    PRIMARY KEY (entry, review)
) WITHOUT ROWID;
CREATE INDEX handoffs_by_review ON handoffs (review);

-- Keyed hashes that keep erased reviewers out of later imports.
CREATE TABLE erased (mark BLOB PRIMARY KEY) WITHOUT ROWID;
"""

MIGRATIONS = [_STORE]
