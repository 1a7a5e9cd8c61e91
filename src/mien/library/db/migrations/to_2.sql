-- Format 1 did not note whether `classic` was chosen or only stood in, and always tried to upgrade.
DELETE FROM settings WHERE key = 'model' AND value = 'classic';

-- The next scan reads the dates in sidecars, and regroups everything with the fitted score.
UPDATE files SET sidecars = sidecars || '?' WHERE sidecars NOT IN ('', '+');
UPDATE faces SET settled = 0;
DELETE FROM settings WHERE key IN ('grouped', 'centre', 'crowd', 'thresholds');

-- Until then, the old questions stand.
INSERT INTO candidate_pairs (face, other, likelihood) SELECT face, other, likelihood FROM old_doubts;
