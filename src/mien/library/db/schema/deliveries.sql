-- What exports wrote, so that mien changes and deletes only its own files.

CREATE TABLE deliveries (
    path BLOB PRIMARY KEY,  -- in its folder's real place; for a zip's member, under the zip's path
    kind TEXT NOT NULL CHECK (kind IN ('link', 'copy', 'zip', 'member', 'portrait', 'table')),
    picture INTEGER,  -- no foreign key: the record outlasts the picture
    person INTEGER,  -- whose folder, zip or portrait it is
    form TEXT NOT NULL,  -- how it was made from the picture, such as 'original' or 'jpeg 1600'
    stamp BLOB NOT NULL  -- differs once anyone has changed the file
) WITHOUT ROWID;
