CREATE TABLE loans (
    id INTEGER PRIMARY KEY,
    book_id INTEGER NOT NULL REFERENCES books (id),
    borrower TEXT NOT NULL,
    due_on TEXT NOT NULL
);
