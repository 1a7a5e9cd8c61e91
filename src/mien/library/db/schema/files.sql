-- What scans found. Copies of a photo or video are one picture.
-- Paths are the file system's own bytes.

CREATE TABLE folders (path BLOB PRIMARY KEY, excludes TEXT NOT NULL) WITHOUT ROWID;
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
    taken TEXT,  -- as the file's own metadata has it
    date TEXT,  -- the start of an ISO date, as long as its precision
    date_source TEXT,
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
CREATE TABLE forgotten (
    hash BLOB NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    start REAL, end REAL
);
CREATE INDEX forgotten_by_hash ON forgotten (hash);
