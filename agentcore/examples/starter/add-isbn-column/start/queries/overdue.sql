-- Loans to chase, oldest first.
SELECT borrower, title, due_on
FROM loans JOIN books ON books.id = loans.book_id
WHERE due_on < date('now')
ORDER BY due_on;
