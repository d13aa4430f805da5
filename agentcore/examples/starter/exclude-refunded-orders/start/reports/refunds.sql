-- Every refund, newest order first.
SELECT id, placed_on, channel, total_cents
FROM orders
WHERE status = 'refunded'
ORDER BY placed_on DESC;
