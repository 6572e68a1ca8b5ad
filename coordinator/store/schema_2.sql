-- A frame's camera as its worker reported it, so that its metadata outlives its scene.
CREATE TABLE cameras (
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    frame INTEGER, camera BLOB,
    PRIMARY KEY (job, frame)
) WITHOUT ROWID;

-- Pixels from before this schema came with no camera, which only their scene can give. It is never dropped.
CREATE TABLE jobs_without_cameras (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE);
INSERT INTO jobs_without_cameras SELECT job FROM frames UNION SELECT job FROM spools;

-- One row: the transactions that have changed anything. database.c says what for.
CREATE TABLE commits (count INTEGER NOT NULL);
INSERT INTO commits VALUES (0);

PRAGMA user_version = 2;
