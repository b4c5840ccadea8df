-- An entry of a PostgreSQL index has at most 2,704 bytes, and the subject of a large comparison has more.
DROP INDEX notes_by_subject;
CREATE INDEX notes_by_subject ON notes (substr(subject, 1, 200), written);
