-- Every status in every channel, with totals chosen so that no two mistakes cancel out.
INSERT INTO orders (placed_on, channel, status, total_cents) VALUES
    ('2025-02-03', 'web', 'paid', 100),
    ('2025-02-11', 'phone', 'delivered', 200),
    ('2025-02-14', 'phone', 'refunded', 400),
    ('2025-02-20', 'wholesale', 'paid', 800),
    ('2025-01-06', 'web', 'delivered', 1600),
    ('2025-01-06', 'web', 'delivered', 1600),
    ('2025-01-09', 'web', 'refunded', 6400),
    ('2025-01-17', 'phone', 'paid', 12800),
    ('2025-01-21', 'wholesale', 'delivered', 25600),
    ('2025-01-30', 'wholesale', 'refunded', 51200);
