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
