-- From format 1 to format 2. This file never changes.

-- The 32 bytes from which the dice of a match on the server are drawn.
ALTER TABLE matches ADD COLUMN secret BLOB;
UPDATE matches SET secret = randomblob(32) WHERE tournament IS NULL;

-- Lets whoever started the match abort it.
ALTER TABLE matches ADD COLUMN creator_key TEXT;

-- For a rematch, the first match of the series, whose keys it shares.
ALTER TABLE matches ADD COLUMN series INTEGER REFERENCES matches;
WITH RECURSIVE chain (id, first) AS (
    SELECT rematch, id FROM matches
    WHERE rematch NOT NULL AND id NOT IN (SELECT rematch FROM matches WHERE rematch NOT NULL)
    UNION ALL
    SELECT rematch, first FROM chain JOIN matches USING (id) WHERE rematch NOT NULL
)
UPDATE matches SET series = first FROM chain WHERE matches.id = chain.id;

-- By role, the milliseconds spent on a move that the ending cut short.
ALTER TABLE matches ADD COLUMN interrupted TEXT;

-- While a person's clock runs: since when, and when it will run out.
ALTER TABLE matches ADD COLUMN step_began INTEGER;
ALTER TABLE matches ADD COLUMN deadline INTEGER;
CREATE INDEX matches_by_deadline ON matches (deadline) WHERE deadline NOT NULL;

-- For a tournament's match, a hash of its moves, by which repeats are known. The migration's hook fills it in.
ALTER TABLE matches ADD COLUMN fingerprint INTEGER;

-- 1 for a trace that a visitor imported. Only the newest are kept.
ALTER TABLE matches ADD COLUMN is_transient INTEGER;
CREATE INDEX transient_matches ON matches (id) WHERE is_transient;

-- Deleting a match looks for those that refer to it.
CREATE INDEX matches_by_rematch ON matches (rematch) WHERE rematch NOT NULL;
CREATE INDEX matches_by_series ON matches (series) WHERE series NOT NULL;
