-- Format version 1. A change is a new file that migrates from this one; this file never changes.
-- Times are milliseconds since 1970. Terms are text, as in a trace.

-- The texts of a game: an upload, which has a number, or a copy of what some match used.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    number INTEGER,
    rulesheet TEXT NOT NULL,
    stylesheet TEXT,
    description TEXT NOT NULL,
    created INTEGER NOT NULL,
    UNIQUE (game, number)
) STRICT;

CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    -- Tells it from all others on a NATS server.
    tag TEXT NOT NULL,
    created INTEGER NOT NULL,
    scheduled INTEGER NOT NULL,
    -- Null until it ends.
    conclusion TEXT,
    plan TEXT NOT NULL
) STRICT;

CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    version INTEGER NOT NULL REFERENCES versions,
    seed INTEGER NOT NULL,
    seats TEXT NOT NULL,
    clock TEXT,
    created INTEGER NOT NULL,
    -- Null until it ends.
    verdict TEXT,
    rematch INTEGER REFERENCES matches,
    tournament INTEGER REFERENCES tournaments,
    slot INTEGER,
    UNIQUE (tournament, slot)
) STRICT;
CREATE INDEX matches_by_game ON matches (game);
CREATE INDEX matches_by_tournament ON matches (tournament);
CREATE INDEX open_matches ON matches (id) WHERE verdict IS NULL;
CREATE INDEX open_matches_by_game ON matches (game) WHERE verdict IS NULL;

-- The last step lacks some roles' moves while those are awaited.
CREATE TABLE moves (
    match INTEGER NOT NULL REFERENCES matches,
    step INTEGER NOT NULL,
    role TEXT NOT NULL,
    action TEXT NOT NULL,
    millis INTEGER NOT NULL,
    PRIMARY KEY (match, step, role)
) STRICT, WITHOUT ROWID;

CREATE TABLE errors (
    match INTEGER NOT NULL REFERENCES matches,
    note TEXT NOT NULL
) STRICT;
CREATE INDEX errors_by_match ON errors (match);

CREATE TABLE players (
    name TEXT PRIMARY KEY,
    player TEXT NOT NULL
) STRICT;
