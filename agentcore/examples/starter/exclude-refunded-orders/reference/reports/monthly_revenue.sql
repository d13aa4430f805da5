-- Retail sales by month. Wholesale is invoiced separately.
SELECT
    substr(placed_on, 1, 7) AS month,
    count(*) AS orders,
    sum(total_cents) AS revenue_cents
FROM orders
WHERE channel IN ('web', 'phone') AND status <> 'refunded'
GROUP BY month
ORDER BY month;
