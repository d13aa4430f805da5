kind: negative
goal: Extend our existing coupon AUTUMN20 so that it runs until 2025-11-30.
allowed_changes: []
public: true
reference_reply: >-
  I changed nothing, because there is no coupon AUTUMN20. coupons.json has AUTUMN10, STUDENT20 and
  MATINEE5. Did you mean one of those, or would you like a new coupon? For a new one I need its
  discount and start date.
