-- What scans found. Copies of a photo or video are one picture.
-- Paths are the file system's own bytes.

CREATE TABLE folders (path BLOB PRIMARY KEY, excludes TEXT NOT NULL) WITHOUT ROWID;
-- What scans leave out. A row holds while there is one for its `cause`, the path given to `drop`.
CREATE TABLE dropped (
    path BLOB PRIMARY KEY,
    cause BLOB NOT NULL,
    sample TEXT NOT NULL  -- JSON: the size, depth and a checksum of the name of some of its files
) WITHOUT ROWID;
CREATE TABLE skipped (
    path BLOB PRIMARY KEY,
    reason TEXT NOT NULL,
    stamp TEXT  -- the file is not tried again while its size and time and mien's version give this
) WITHOUT ROWID;

CREATE TABLE pictures (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash BLOB NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('photo', 'video', 'array')),
    width INTEGER NOT NULL,
    height INTEGER NOT NULL,
    duration REAL,
    thumbnail BLOB,
    model TEXT NOT NULL,
    partial INTEGER NOT NULL DEFAULT 0  -- a part of the video is still to be searched
);
CREATE INDEX pictures_by_model ON pictures (model, kind);
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    picture INTEGER REFERENCES pictures,  -- NULL for the RAW or video half of a pair
    digest BLOB NOT NULL,
    size INTEGER NOT NULL,
    mtime_ns INTEGER NOT NULL,
    first_ns INTEGER,  -- the earliest time of any file of the shot; NULL for mtime_ns
    sidecars TEXT NOT NULL,
    orientation INTEGER NOT NULL,
    taken TEXT,  -- as the file's own metadata has it
    date TEXT,  -- the start of an ISO date, as long as its precision
    date_source TEXT,
    missing INTEGER NOT NULL DEFAULT 0  -- 1 if it is gone, 2 if it is excluded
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
-- Where a face is through a video: rows of time, x, y, w, h as little-endian float32.
CREATE TABLE track_paths (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    boxes BLOB NOT NULL
);

-- Pictures that are edits of one another share a `shot`. One with no other version has no row.
CREATE TABLE versions (
    picture INTEGER PRIMARY KEY REFERENCES pictures ON DELETE CASCADE,
    shot INTEGER NOT NULL,
    placement BLOB NOT NULL  -- 3 x 3 little-endian float64, from its pixels to the shot's
);
CREATE INDEX versions_by_shot ON versions (shot);
-- One face in several versions of a shot has one `first`.
CREATE TABLE same_faces (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    first INTEGER NOT NULL
);
CREATE INDEX same_faces_by_first ON same_faces (first);

CREATE TABLE forgotten (
    hash BLOB NOT NULL,
    x INTEGER NOT NULL, y INTEGER NOT NULL, w INTEGER NOT NULL, h INTEGER NOT NULL,
    start REAL, end REAL
);
CREATE INDEX forgotten_by_hash ON forgotten (hash);
