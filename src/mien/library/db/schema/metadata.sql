-- What other programs wrote into metadata. `key` is the name with case and Unicode form folded.

CREATE TABLE tags (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    name TEXT NOT NULL, key TEXT NOT NULL,
    guessed INTEGER NOT NULL
);
CREATE INDEX tags_by_key ON tags (key);
CREATE TABLE captions (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    key TEXT NOT NULL, name TEXT NOT NULL,
    PRIMARY KEY (picture, key)
) WITHOUT ROWID;
-- Format 1's record of names that it exported, or that a replaced picture left behind. One with no
-- box has zeros. Nothing adds to it now.
CREATE TABLE echoes (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    key TEXT NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    PRIMARY KEY (picture, key, x, y, w, h)
) WITHOUT ROWID;

-- The person whom each tag names.
CREATE VIEW tagged AS SELECT face, person FROM tags JOIN spellings USING (key) WHERE NOT guessed;

-- What each file's metadata held when mien last read or wrote it; see library/metadata/mentions.py.
CREATE TABLE metadata_records (
    id INTEGER PRIMARY KEY,
    path_hash BLOB UNIQUE,  -- NULL once the file has a later record
    picture INTEGER REFERENCES pictures ON DELETE SET NULL,
    export TEXT NOT NULL,  -- the `mien:Export` mark of its sidecar, or empty
    written INTEGER NOT NULL  -- an export made it; it is kept, since copies of the sidecar may turn up
);
CREATE INDEX metadata_records_by_picture ON metadata_records (picture);
CREATE INDEX metadata_records_by_export ON metadata_records (export);
CREATE TABLE mentions (
    record INTEGER NOT NULL REFERENCES metadata_records ON DELETE CASCADE,
    source TEXT NOT NULL,
    key TEXT NOT NULL,  -- empty if the person is forgotten
    x REAL, y REAL, w REAL, h REAL,  -- fractions of the stored image; NULL for a caption
    role TEXT NOT NULL CHECK (role IN ('exported', 'tag', 'hidden', 'stale', 'ambiguous')),
    face INTEGER REFERENCES faces ON DELETE SET NULL,
    person INTEGER,
    since REAL NOT NULL,
    changed_ns INTEGER NOT NULL
);
CREATE INDEX mentions_by_record ON mentions (record);
CREATE INDEX mentions_by_face ON mentions (face);
-- Exported names that another program changed (to `name`) or removed, until a scan applies them.
CREATE TABLE outside_corrections (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    person INTEGER,
    name TEXT,
    time REAL NOT NULL
);
-- Faces whose exported region another program removed. No guess is exported in its place.
CREATE TABLE removed_regions (face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE);
