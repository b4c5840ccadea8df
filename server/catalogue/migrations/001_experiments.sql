-- An experiment is stored in the data directory, or lies in a watched folder.
CREATE TABLE experiments (
    id          TEXT PRIMARY KEY,
    origin      TEXT NOT NULL,   -- 'uploaded', 'streamed' or 'watched'
    place       TEXT NOT NULL,   -- the hash of stored content, or the absolute path of a watched folder
    contents    TEXT NOT NULL,   -- JSON: the names of its reports and its trace
    version     TEXT NOT NULL,   -- the state of the files that the summary is of; '' before there is one
    name        TEXT NOT NULL,
    application TEXT NOT NULL,   -- as a person set it; '' leaves it to the summary
    tags        TEXT NOT NULL,   -- JSON
    owner       TEXT NOT NULL,
    date        BIGINT NOT NULL,
    bytes       BIGINT NOT NULL,
    summary     TEXT NOT NULL,   -- JSON: headline numbers and run metadata
    trashed     BIGINT NOT NULL  -- when; 0 outside the trash
);
