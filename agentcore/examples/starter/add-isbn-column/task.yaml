kind: multi-file
goal: >-
  Give books an optional text column called isbn, following the README's rules for schema changes,
  and add it as the last column of the catalogue export.
allowed_changes: [migrations/003_*.sql, queries/catalogue_export.sql]
public: false
