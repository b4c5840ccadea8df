CREATE TABLE people (
	id     TEXT PRIMARY KEY,
	name   TEXT NOT NULL,
	role   TEXT NOT NULL,
	login  TEXT NOT NULL, -- what the site's proxy calls them, or ''
	joined BIGINT NOT NULL
);

-- Whatever lets its holder in: share links, tokens, invitations and the cookies of browsers.
CREATE TABLE access_keys (
	id       TEXT PRIMARY KEY,
	kind     TEXT NOT NULL,
	hash     TEXT NOT NULL UNIQUE, -- SHA-256 of the secret, which is kept nowhere
	maker    TEXT NOT NULL,        -- a person, or 'owner'
	person   TEXT NOT NULL,        -- whom an invitation signs in, or ''
	name     TEXT NOT NULL,
	role     TEXT NOT NULL,
	page     TEXT NOT NULL,        -- what a link opens
	source   BOOLEAN NOT NULL,
	commands BOOLEAN NOT NULL,
	homes    BOOLEAN NOT NULL,
	notes    BOOLEAN NOT NULL,
	created  BIGINT NOT NULL,
	expires  BIGINT NOT NULL       -- 0 for never
);

-- One row: the path that cookies are confined to. It outlasts a change of the owner's token.
CREATE TABLE home (path TEXT NOT NULL);
