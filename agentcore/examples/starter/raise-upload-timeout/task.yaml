kind: find-then-change
goal: >-
  The Harbour weather station gives up on its uploads too soon. Set its upload timeout to
  45 seconds without affecting the other stations.
allowed_changes: [stations/ws-02.ini]
public: true
