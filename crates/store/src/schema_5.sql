-- From format 4 to format 5. This file never changes. Its hook replaces each seat's and creator's key by its hash.

CREATE TABLE accounts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- In lower case.
    login TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    is_teacher INTEGER NOT NULL,
    is_active INTEGER NOT NULL DEFAULT 1,
    -- An Argon2 hash with its parameters, or null until the invitation is used.
    password TEXT
) STRICT;

-- Links, sessions and tokens for the command line.
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts ON DELETE CASCADE,
    kind INTEGER NOT NULL,
    expires INTEGER NOT NULL
) STRICT;
CREATE INDEX tokens_by_account ON tokens (account);
CREATE INDEX tokens_by_expiry ON tokens (expires);

-- Null stands for the operator, or a visitor.
ALTER TABLE versions ADD COLUMN author INTEGER REFERENCES accounts;
ALTER TABLE players ADD COLUMN owner INTEGER REFERENCES accounts;
ALTER TABLE matches ADD COLUMN owner INTEGER REFERENCES accounts;
CREATE INDEX versions_by_author ON versions (author) WHERE author NOT NULL;
CREATE INDEX matches_by_owner ON matches (owner) WHERE owner NOT NULL;

-- 0 for anyone, 1 for those with an account, and 2 for the owner and the teachers.
ALTER TABLE matches ADD COLUMN audience INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tournaments ADD COLUMN audience INTEGER NOT NULL DEFAULT 0;
CREATE INDEX public_matches ON matches (id) WHERE audience = 0;
CREATE INDEX public_matches_by_game ON matches (game) WHERE audience = 0;

-- It rises when matches cease to count, because their player has changed. Those then have a negative slot.
ALTER TABLE tournaments ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;

-- What players printed. The step is null at the start.
CREATE TABLE outputs (
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    step INTEGER,
    role TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
CREATE INDEX outputs_by_match ON outputs (match);

-- The files of submissions, each kept once.
CREATE TABLE contents (
    hash TEXT PRIMARY KEY,
    content BLOB NOT NULL
) STRICT;

CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    account INTEGER NOT NULL REFERENCES accounts,
    number INTEGER NOT NULL,
    -- Of its files' names and contents.
    hash TEXT NOT NULL,
    main_file TEXT NOT NULL,
    created INTEGER NOT NULL,
    -- When these files were last uploaded. The highest is the account's present player.
    uploaded INTEGER NOT NULL,
    -- Null until it has been tried.
    trial TEXT,
    UNIQUE (account, number),
    UNIQUE (account, hash)
) STRICT;
CREATE INDEX submissions_by_upload ON submissions (account, uploaded);
CREATE INDEX untried_submissions ON submissions (id) WHERE trial IS NULL;

CREATE TABLE submitted_files (
    submission INTEGER NOT NULL REFERENCES submissions,
    name TEXT NOT NULL,
    content TEXT NOT NULL REFERENCES contents,
    PRIMARY KEY (submission, name)
) STRICT, WITHOUT ROWID;

-- The matches in which a submission has had a seat.
CREATE TABLE plays (
    submission INTEGER NOT NULL REFERENCES submissions,
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    PRIMARY KEY (submission, match)
) STRICT, WITHOUT ROWID;
CREATE INDEX plays_by_match ON plays (match);

CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    deadline INTEGER,
    accepts_late INTEGER NOT NULL,
    setup TEXT NOT NULL
) STRICT;

CREATE TABLE hand_ins (
    id INTEGER PRIMARY KEY,
    assignment INTEGER NOT NULL REFERENCES assignments ON DELETE CASCADE,
    account INTEGER NOT NULL REFERENCES accounts,
    submission INTEGER NOT NULL REFERENCES submissions,
    created INTEGER NOT NULL
) STRICT;
CREATE INDEX hand_ins_by_account ON hand_ins (assignment, account);

CREATE TABLE graded_matches (
    assignment INTEGER NOT NULL REFERENCES assignments,
    submission INTEGER NOT NULL REFERENCES submissions,
    fixture INTEGER NOT NULL,
    match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE,
    -- Both are null if the match failed.
    points REAL,
    goal REAL,
    errors INTEGER NOT NULL,
    PRIMARY KEY (assignment, submission, fixture)
) STRICT, WITHOUT ROWID;
CREATE INDEX graded_matches_by_match ON graded_matches (match);
CREATE INDEX failed_graded_matches ON graded_matches (assignment) WHERE points IS NULL;

-- Practice matches that have yet to be played.
CREATE TABLE practices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    account INTEGER NOT NULL REFERENCES accounts,
    setup TEXT NOT NULL
) STRICT;

-- The time that practice has taken lately.
CREATE TABLE practice_time (
    account INTEGER NOT NULL REFERENCES accounts,
    created INTEGER NOT NULL,
    millis INTEGER NOT NULL
) STRICT;
CREATE INDEX practice_time_by_account ON practice_time (account, created);

-- The last is the one that stands.
CREATE TABLE ladders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    matches_each INTEGER NOT NULL,
    is_paused INTEGER NOT NULL DEFAULT 0,
    setup TEXT NOT NULL
) STRICT;

CREATE TABLE ladder_matches (
    match INTEGER PRIMARY KEY REFERENCES matches ON DELETE CASCADE,
    ladder INTEGER NOT NULL REFERENCES ladders,
    -- Null once one of its players has a later version.
    result TEXT
) STRICT;
CREATE INDEX counted_ladder_matches ON ladder_matches (ladder) WHERE result NOT NULL;

-- One row, which tells this store's course from all others on a NATS server.
CREATE TABLE course (tag TEXT NOT NULL) STRICT;
INSERT INTO course VALUES (lower(hex(randomblob(12))));
