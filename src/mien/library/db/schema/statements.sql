-- What the user said. No computation writes these tables; precedence.py settles their conflicts.
-- `time` is in seconds since 1970, and 0 where format 1 did not record it.

-- Everyone who has a name. A person without one is only an id, known by their anchors.
CREATE TABLE people (
    person INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    key TEXT NOT NULL,  -- the name, with case and Unicode form folded
    label TEXT,  -- their id in a class list
    unmixed INTEGER NOT NULL DEFAULT 0,  -- the user answered that they are one person
    time REAL NOT NULL DEFAULT 0
);
CREATE INDEX people_by_key ON people (key);
-- Whom a name in metadata or an enrolment folder means. It outlasts renaming.
CREATE TABLE spellings (key TEXT PRIMARY KEY, person INTEGER NOT NULL) WITHOUT ROWID;

-- This face is confirmed as this person.
CREATE TABLE assignments (
    face INTEGER PRIMARY KEY REFERENCES faces,
    person INTEGER NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('user', 'enrolment')),
    picked INTEGER NOT NULL,  -- the face was singled out, and not named along with its group
    checked INTEGER NOT NULL DEFAULT 0,  -- it was singled out when shown as this person already
    time REAL NOT NULL,
    since REAL  -- when it was first said, if it has been repeated
);
CREATE INDEX assignments_by_person ON assignments (person);
-- Faces that hold a person together, and keep what was said of them true through regrouping.
CREATE TABLE anchors (
    face INTEGER PRIMARY KEY REFERENCES faces,
    person INTEGER NOT NULL,
    stated INTEGER NOT NULL,  -- the user merged or split it there; else a correction sampled it
    time REAL NOT NULL
);
CREATE INDEX anchors_by_person ON anchors (person);
-- This face is not this person.
CREATE TABLE rejections (
    face INTEGER NOT NULL REFERENCES faces,
    person INTEGER NOT NULL,
    time REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (face, person)
) WITHOUT ROWID;
CREATE INDEX rejections_by_person ON rejections (person);
-- These two people differ.
CREATE TABLE apart (
    person INTEGER NOT NULL,
    other INTEGER NOT NULL,
    time REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (person, other)
) WITHOUT ROWID;
CREATE TABLE ignored (
    face INTEGER PRIMARY KEY REFERENCES faces,
    former INTEGER,  -- the person whom it was shown as
    time REAL NOT NULL DEFAULT 0
);
CREATE INDEX ignored_by_former ON ignored (former);
-- Faces that exist because the user drew their box.
CREATE TABLE drawn (face INTEGER PRIMARY KEY REFERENCES faces, time REAL NOT NULL DEFAULT 0);
-- Faces chosen to stand for their person; the latest counts.
CREATE TABLE covers (face INTEGER PRIMARY KEY REFERENCES faces, time REAL NOT NULL);
