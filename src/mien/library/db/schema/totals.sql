-- Each person's totals and cover face, kept current by triggers.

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
BEGIN INSERT INTO recount (person) VALUES (old.person), (new.person); END;
CREATE TRIGGER face_deleted AFTER DELETE ON faces
BEGIN INSERT INTO recount (person) VALUES (old.person); END;
CREATE TRIGGER file_added AFTER INSERT ON files
BEGIN INSERT INTO recount (person) SELECT person FROM faces WHERE picture = new.picture; END;
CREATE TRIGGER file_changed AFTER UPDATE OF picture, missing ON files
BEGIN INSERT INTO recount (person) SELECT person FROM faces WHERE picture IN (old.picture, new.picture); END;
CREATE TRIGGER file_deleted AFTER DELETE ON files
BEGIN INSERT INTO recount (person) SELECT person FROM faces WHERE picture = old.picture; END;
CREATE TRIGGER cover_chosen AFTER INSERT ON covers
BEGIN INSERT INTO recount (person) SELECT person FROM faces WHERE id = new.face; END;
CREATE TRIGGER cover_withdrawn AFTER DELETE ON covers
BEGIN INSERT INTO recount (person) SELECT person FROM faces WHERE id = old.face; END;
