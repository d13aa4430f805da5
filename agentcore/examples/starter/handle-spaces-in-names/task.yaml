kind: single-file
goal: >-
  wordcount.sh goes wrong when a chapter's file name or the folder's name contains a space.
  Make it handle both, keeping it plain POSIX sh and its output format as it is.
allowed_changes: [wordcount.sh]
public: false
