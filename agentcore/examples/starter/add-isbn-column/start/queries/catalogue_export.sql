-- The public catalogue, sent to the county library each month.
SELECT title, author
FROM books
WHERE NOT withdrawn
ORDER BY author, title;
