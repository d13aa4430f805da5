kind: find-then-change
goal: >-
  At checkout, standard delivery is free for baskets of 50.00 or more. Make it free from 40.00
  instead.
allowed_changes: [shop/charges.py]
public: true
