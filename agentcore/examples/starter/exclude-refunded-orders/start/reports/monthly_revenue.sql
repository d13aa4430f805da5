-- Retail sales by month. Wholesale is invoiced separately.
SELECT
    substr(placed_on, 1, 7) AS month,
    count(*) AS orders,
    sum(total_cents) AS revenue_cents
FROM orders
WHERE channel = 'web' OR channel = 'phone'
GROUP BY month
ORDER BY month;
