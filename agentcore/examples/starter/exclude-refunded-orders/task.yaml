kind: single-file
goal: >-
  reports/monthly_revenue.sql still includes refunded orders. Leave them out of both the order
  count and the revenue.
allowed_changes: [reports/monthly_revenue.sql]
public: false
