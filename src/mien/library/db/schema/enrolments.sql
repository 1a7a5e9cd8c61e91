-- Where each enrolled face came from, so that enrolling again and scans can follow the photos.

CREATE TABLE enrolments (
    face INTEGER NOT NULL REFERENCES faces ON DELETE CASCADE,
    path BLOB NOT NULL,  -- of the photo; empty for one that was given in memory
    source BLOB NOT NULL,  -- the folder or list; empty once it has been used for other people
    key TEXT NOT NULL,  -- the name that it was filed under, folded
    label TEXT,  -- the id in a class list
    withdrawn_from INTEGER,  -- while the photo is gone: whom it is enrolled as when it returns
    PRIMARY KEY (face, path)
) WITHOUT ROWID;
CREATE INDEX enrolments_by_path ON enrolments (path);
