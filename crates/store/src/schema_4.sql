-- A game's board file.
ALTER TABLE versions ADD COLUMN board TEXT;
