kind: single-file
goal: >-
  page_count in paging.py forgets a last page that is only partly full: 7 recipes at 3 a page
  should make 3 pages, not 2. Please fix it.
allowed_changes: [paging.py]
public: true
