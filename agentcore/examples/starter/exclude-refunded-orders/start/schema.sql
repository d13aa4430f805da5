CREATE TABLE orders (
    id INTEGER PRIMARY KEY,
    placed_on TEXT NOT NULL,  -- YYYY-MM-DD
    channel TEXT NOT NULL CHECK (channel IN ('web', 'phone', 'wholesale')),
    status TEXT NOT NULL CHECK (status IN ('paid', 'delivered', 'refunded')),
    total_cents INTEGER NOT NULL
);
