-- Built between the load and the derivation, which follows includes by it.
CREATE INDEX files_by_name ON files (name);
