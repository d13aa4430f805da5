kind: find-then-change
goal: >-
  One link in the studio handbook leads to a page that has since moved. Point it at the current
  version of that page.
allowed_changes: [techniques/glazing.md]
public: false
