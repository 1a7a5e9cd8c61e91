-- What grouping worked out, beside faces.person. All of it can be rebuilt.

-- Each cluster, under its best face. The direction is made of that cluster's faces alone.
CREATE TABLE clusters (
    face INTEGER PRIMARY KEY REFERENCES faces ON DELETE CASCADE,
    direction BLOB NOT NULL
);
-- Two clusters, or a poor face and a cluster, that may be one person.
CREATE TABLE candidate_pairs (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    other INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    likelihood REAL NOT NULL,
    score REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (face, other)
) WITHOUT ROWID;
CREATE INDEX candidate_pairs_by_other ON candidate_pairs (other);
