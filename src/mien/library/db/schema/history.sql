-- The library's settings, and its undo log.

CREATE TABLE settings (key TEXT PRIMARY KEY, value) WITHOUT ROWID;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    description TEXT NOT NULL,
    faces INTEGER NOT NULL DEFAULT 0,  -- how many changed person
    time REAL NOT NULL DEFAULT 0,
    grouping INTEGER NOT NULL,  -- the setting `grouping` when the step was taken
    undone INTEGER NOT NULL DEFAULT 0
);
-- Each row that a step added or removed, whole, as a JSON object. Bytes are ["HEX"].
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    step INTEGER NOT NULL REFERENCES steps ON DELETE CASCADE,
    target TEXT NOT NULL,
    added INTEGER NOT NULL,
    face INTEGER,  -- if the row is about one
    content TEXT NOT NULL
);
CREATE INDEX changes_by_step ON changes (step);
CREATE INDEX changes_by_face ON changes (face);
