-- A frame's camera as its worker reported it, so that its metadata outlives its scene.
CREATE TABLE cameras (
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    frame INTEGER, camera BLOB,
    PRIMARY KEY (job, frame)
) WITHOUT ROWID;

-- Each has a file in frames/JOB/, and belongs to a run of its frame's blocks.
CREATE TABLE attachments (
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    frame INTEGER, first_block INTEGER, block_count INTEGER,
    id INTEGER, size INTEGER, checksum INTEGER,
    PRIMARY KEY (job, frame, first_block)
) WITHOUT ROWID;

-- What a job has learnt since its description, as common/job/job_extension.h has it. They apply in order.
CREATE TABLE extensions (
    job INTEGER REFERENCES jobs ON DELETE CASCADE,
    first_root INTEGER, first_asset INTEGER, roots BLOB, assets BLOB
);
CREATE INDEX extensions_by_job ON extensions (job);

-- Pixels from before this schema came with no camera, which only their scene can give. It is never dropped.
CREATE TABLE jobs_without_cameras (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE);
INSERT INTO jobs_without_cameras SELECT job FROM frames UNION SELECT job FROM spools;

-- One row: the transactions that have changed anything. database.c says what for.
CREATE TABLE commits (count INTEGER NOT NULL);
INSERT INTO commits VALUES (0);

-- The rest is migration.c's, and is empty once that has run. These jobs still name scenes of release 1.
CREATE TABLE jobs_to_migrate (job INTEGER PRIMARY KEY REFERENCES jobs ON DELETE CASCADE);
INSERT INTO jobs_to_migrate SELECT id FROM jobs;

-- What became of each such scene. `loss` is empty, or says why it cannot be rendered.
CREATE TABLE converted_scenes (manifest BLOB PRIMARY KEY, root BLOB, world BLOB, loss TEXT) WITHOUT ROWID;
CREATE TABLE converted_assets (manifest BLOB, hash BLOB, PRIMARY KEY (manifest, hash)) WITHOUT ROWID;

-- Those that migrated jobs used before, and that are to be deleted unless some job still does.
CREATE TABLE replaced_assets (hash BLOB PRIMARY KEY) WITHOUT ROWID;

PRAGMA user_version = 2;
