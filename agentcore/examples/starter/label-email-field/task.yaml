kind: single-file
goal: >-
  The email box in signup.html has a placeholder but no label. Give it a label that reads
  "Email address" and that focuses the box when clicked.
allowed_changes: [signup.html]
public: false
