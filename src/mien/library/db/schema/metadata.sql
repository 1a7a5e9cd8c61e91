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

-- The person whom each tag names.
CREATE VIEW tagged AS SELECT face, person FROM tags JOIN spellings USING (key) WHERE NOT guessed;
