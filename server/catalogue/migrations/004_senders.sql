-- The ID of the person who sent an experiment. Its owner is only the name that they had.
ALTER TABLE experiments ADD COLUMN sender TEXT NOT NULL DEFAULT '';
