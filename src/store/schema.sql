-- docs/architecture.md explains the layout. Any change here needs a new FORMAT in folder.rs.

-- One row of JSON: the root, the build options and the totals.
CREATE TABLE summary (json TEXT NOT NULL);

CREATE TABLE files (
    -- Never reused, so the word filter may keep the ids of files that are gone.
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    -- The first 32 bits of the public file id, with which symbol and data ids start.
    key INTEGER NOT NULL,
    stamp INTEGER NOT NULL,
    reading INTEGER NOT NULL,
    -- NULL for a file that could not be indexed; its facts hold one diagnostic.
    hash BLOB,
    lines INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    unit_kind TEXT NOT NULL,
    module TEXT,
    includes INTEGER NOT NULL,
    symbols INTEGER NOT NULL,
    data INTEGER NOT NULL,
    diagnostics INTEGER NOT NULL,
    is_generated INTEGER NOT NULL
);

-- All that a file says, compressed, in one or more pieces.
CREATE TABLE facts (id INTEGER PRIMARY KEY, piece BLOB NOT NULL);

-- One row: the resolved includes of all files. Then the files that have come, gone or changed their includes since.
CREATE TABLE includes (id INTEGER PRIMARY KEY, basis INTEGER NOT NULL, checksum INTEGER NOT NULL, bytes BLOB NOT NULL);
CREATE TABLE relinked (file INTEGER PRIMARY KEY, name TEXT);

-- By the hash of a class's name, the declarations that may be built on it.
CREATE TABLE bases (base INTEGER NOT NULL, file INTEGER NOT NULL, tag INTEGER NOT NULL, PRIMARY KEY (base, file, tag)) WITHOUT ROWID;

-- What each of the last updates changed.
CREATE TABLE history (id INTEGER PRIMARY KEY, before INTEGER NOT NULL, changed BLOB NOT NULL);

CREATE TABLE scopes (id INTEGER PRIMARY KEY, name TEXT NOT NULL);

-- Each distinct name with the file, scope and kind of everything that bears it, in blocks of about a hundred names.
CREATE TABLE names (first BLOB NOT NULL UNIQUE, block BLOB NOT NULL);

-- The same names, one to a line; which of those pages have each of a few terms; and the names that updates added.
CREATE TABLE name_pages (id INTEGER PRIMARY KEY, names BLOB NOT NULL);
CREATE TABLE name_terms (id INTEGER PRIMARY KEY, pages BLOB NOT NULL);
CREATE TABLE recent_names (id INTEGER PRIMARY KEY, names BLOB NOT NULL);

-- The word filter: for 64 buckets of words and one segment of files, which file has which.
CREATE TABLE words (id INTEGER PRIMARY KEY, postings BLOB NOT NULL);

-- The sorted buckets of files updated since the last segment was written.
CREATE TABLE recent_words (file INTEGER PRIMARY KEY, buckets BLOB NOT NULL);

-- For each file that was updated or removed, the first segment whose postings of it hold.
CREATE TABLE refiled (file INTEGER PRIMARY KEY, segment INTEGER NOT NULL);

-- The n-gram filters: the slices of a segment of files; whole ones of updated files; and one row of the grams that all leave out.
CREATE TABLE grams (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE recent_grams (id INTEGER PRIMARY KEY, bytes BLOB NOT NULL);
CREATE TABLE common_grams (grams BLOB NOT NULL);

-- The project's files that are not sources.
CREATE TABLE other_files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL COLLATE NOCASE,
    stamp INTEGER NOT NULL,
    reading INTEGER NOT NULL,
    content INTEGER NOT NULL
);

-- For each include whose place may matter, the name of the file that it gives.
CREATE TABLE hosts (name TEXT NOT NULL COLLATE NOCASE, file INTEGER NOT NULL, PRIMARY KEY (name, file)) WITHOUT ROWID;

-- The names that a macro builds with ##, as GLOB patterns. Each is filed under a few bytes that all those names have.
CREATE TABLE pastes (
    piece BLOB NOT NULL,
    file INTEGER NOT NULL,
    macro TEXT NOT NULL,
    pattern TEXT NOT NULL,
    PRIMARY KEY (piece, file, macro, pattern)
) WITHOUT ROWID;

-- At most one row: the include paths and defines that the files were derived with.
CREATE TABLE build_settings (packed BLOB NOT NULL);

CREATE TABLE skipped (path TEXT PRIMARY KEY, reason TEXT NOT NULL) WITHOUT ROWID;

-- Each file's distinct imports, in the order in which a module's importers are listed.
CREATE TABLE imports (
    target TEXT NOT NULL,
    -- Empty for a file that is not a module unit.
    importer TEXT NOT NULL COLLATE NOCASE,
    start_line INTEGER NOT NULL,
    path TEXT NOT NULL,
    is_exported INTEGER NOT NULL,
    kind INTEGER NOT NULL,
    end_line INTEGER NOT NULL,
    PRIMARY KEY (target, importer, start_line, path, is_exported)
) WITHOUT ROWID;

-- Every file with the name of an orientation document. The content is JSON, or NULL if it is not one.
CREATE TABLE documents (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, content TEXT);
