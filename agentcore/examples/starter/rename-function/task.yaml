kind: multi-file
goal: >-
  Rename the function calc to walking_minutes everywhere it is defined, used or documented, and
  leave no alias under the old name.
allowed_changes: [timing.py, plan.py, turnaround.py, README.md]
public: true
