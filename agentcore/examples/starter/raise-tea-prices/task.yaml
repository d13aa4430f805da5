kind: single-file
goal: In menu.csv, put up the price of everything in the tea category by 0.20.
allowed_changes: [menu.csv]
public: false
