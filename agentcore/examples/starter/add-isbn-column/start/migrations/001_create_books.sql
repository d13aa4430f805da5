CREATE TABLE books (
    id INTEGER PRIMARY KEY,
    title TEXT NOT NULL,
    author TEXT NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0
);
