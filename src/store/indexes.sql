-- Built after a full load, which is quicker than keeping them up during it.
CREATE UNIQUE INDEX files_by_path ON files (path);
CREATE INDEX files_by_key ON files (key);
CREATE INDEX files_by_module ON files (module) WHERE module IS NOT NULL;
CREATE INDEX files_with_diagnostics ON files (id) WHERE diagnostics > 0;
CREATE UNIQUE INDEX scopes_by_name ON scopes (name);
CREATE INDEX imports_by_path ON imports (path);
CREATE INDEX unread_other_files ON other_files (id) WHERE content = 2;
CREATE INDEX other_files_by_name ON other_files (name);
