-- A note starts a thread about an experiment or a comparison, or replies in one.
CREATE TABLE notes (
    id        TEXT PRIMARY KEY,
    subject   TEXT NOT NULL,    -- the sorted IDs of its experiments, with a space around each
    thread    TEXT NOT NULL,    -- the ID of the thread's first note, which may be its own
    author_id TEXT NOT NULL,
    author    TEXT NOT NULL,    -- the name that they had
    written   BIGINT NOT NULL,
    edited    BIGINT NOT NULL,  -- 0 if it never was
    body      TEXT NOT NULL,    -- '' for a first note that was deleted while it had replies
    page      TEXT NOT NULL,    -- the address of the view that it was written in, relative to a visitor's home
    spot      TEXT NOT NULL     -- JSON: its metric, call path and location
);

CREATE INDEX notes_by_subject ON notes (subject, written);
