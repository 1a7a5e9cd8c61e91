-- Format 1. docs/library-format.md explains it. Paths are the file system's own bytes.

CREATE TABLE settings (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE folders (path BLOB PRIMARY KEY, excludes TEXT NOT NULL) WITHOUT ROWID;

-- What was found in files. Copies of a photo or video are one picture.

CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('photo', 'video', 'array')),
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    duration REAL,
    thumbnail BLOB,
    model TEXT NOT NULL
);
CREATE INDEX pictures_by_model ON pictures (model, kind);
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    picture INTEGER REFERENCES pictures,
    digest BLOB NOT NULL,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    sidecars TEXT NOT NULL,
    orientation INTEGER NOT NULL,
    taken TEXT,
    missing INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
CREATE INDEX files_by_picture ON files (picture, missing);
CREATE INDEX files_by_content ON files (size, digest);

CREATE TABLE faces (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    start REAL, end REAL, moment REAL,
    quality REAL NOT NULL DEFAULT 0,
    person INTEGER,
    settled INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX faces_by_picture ON faces (picture);
CREATE INDEX faces_by_person ON faces (person, picture, quality);
CREATE INDEX faces_unsettled ON faces (id) WHERE NOT settled;
CREATE TABLE embeddings (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    vector BLOB NOT NULL,
    landmarks BLOB NOT NULL,
    score REAL NOT NULL
);
CREATE TABLE portraits (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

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
-- Names in metadata that must not be imported. One with no box has zeros.
CREATE TABLE echoes (
    picture INTEGER NOT NULL REFERENCES pictures ON DELETE CASCADE,
    key TEXT NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    PRIMARY KEY (picture, key, x, y, w, h)
) WITHOUT ROWID;

-- What the user said. No computation changes these.

CREATE TABLE names (person INTEGER PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE);
CREATE TABLE spellings (key TEXT PRIMARY KEY, person INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE vouches (
    face INTEGER PRIMARY KEY REFERENCES faces,
    person INTEGER NOT NULL,
    how TEXT NOT NULL CHECK (how IN ('assign', 'enroll', 'import', 'name', 'merge', 'hold'))
);
CREATE INDEX vouches_by_person ON vouches (person);
CREATE TABLE rejections (
    face INTEGER NOT NULL REFERENCES faces,
    person INTEGER NOT NULL,
    PRIMARY KEY (face, person)
) WITHOUT ROWID;
CREATE TABLE apart (
    person INTEGER NOT NULL, other INTEGER NOT NULL,
    PRIMARY KEY (person, other)
) WITHOUT ROWID;
CREATE TABLE ignored (face INTEGER PRIMARY KEY REFERENCES faces);
CREATE TABLE drawn (face INTEGER PRIMARY KEY REFERENCES faces);
CREATE TABLE forgotten (
    hash BLOB NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    start REAL, end REAL
);
CREATE INDEX forgotten_by_hash ON forgotten (hash);

CREATE TABLE steps (id INTEGER PRIMARY KEY, description TEXT NOT NULL, grouping INTEGER NOT NULL);
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    target TEXT NOT NULL,
    added INTEGER NOT NULL,
    a, b, c
);
CREATE INDEX changes_by_step ON changes (step);

-- Who each face is bound to: by the user's word, else by a tag that the user has not overruled.
CREATE VIEW imports AS
    SELECT face, person FROM tags JOIN spellings USING (key)
    WHERE NOT guessed
        AND NOT EXISTS (SELECT 1 FROM ignored WHERE face = tags.face)
        AND NOT EXISTS (
            SELECT 1 FROM rejections WHERE face = tags.face AND person = spellings.person)
        AND NOT EXISTS (SELECT 1 FROM vouches WHERE face = tags.face AND how != 'hold');
CREATE VIEW owners AS
    SELECT face, person, how FROM vouches
    WHERE how != 'hold' OR NOT EXISTS (SELECT 1 FROM imports WHERE face = vouches.face)
    UNION ALL SELECT face, person, 'import' FROM imports;

-- What grouping worked out, beside faces.person. All of it can be rebuilt.

CREATE TABLE looks (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    direction BLOB NOT NULL
);
CREATE TABLE doubts (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    likelihood REAL NOT NULL,
    PRIMARY KEY (face, other)
) WITHOUT ROWID;
CREATE INDEX doubts_by_other ON doubts (other);
CREATE TABLE groups (
    person INTEGER PRIMARY KEY,
    faces INTEGER NOT NULL,
    files INTEGER NOT NULL,
    cover INTEGER NOT NULL
);
CREATE INDEX groups_by_size ON groups (faces DESC, person);

-- People whose row in `groups` is out of date; empty whenever a transaction ends.
CREATE TABLE recount (person INTEGER);
CREATE TRIGGER face_moved AFTER UPDATE OF person ON faces
BEGIN INSERT INTO recount VALUES (old.person), (new.person); END;
CREATE TRIGGER face_deleted AFTER DELETE ON faces
BEGIN INSERT INTO recount VALUES (old.person); END;
CREATE TRIGGER file_added AFTER INSERT ON files
BEGIN INSERT INTO recount SELECT person FROM faces WHERE picture = new.picture; END;
CREATE TRIGGER file_changed AFTER UPDATE OF picture, missing ON files
BEGIN INSERT INTO recount SELECT person FROM faces WHERE picture IN (old.picture, new.picture); END;
CREATE TRIGGER file_deleted AFTER DELETE ON files
BEGIN INSERT INTO recount SELECT person FROM faces WHERE picture = old.picture; END;
