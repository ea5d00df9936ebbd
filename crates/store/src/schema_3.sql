-- What varied the built-in `random` in a match. With 0 that depends on the state alone, as it did in earlier formats.
ALTER TABLE matches ADD COLUMN salt INTEGER NOT NULL DEFAULT 0;
