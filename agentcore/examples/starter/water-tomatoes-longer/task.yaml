kind: find-then-change
goal: >-
  The tomatoes are drying out. In the programme that the greenhouse is running now, make their
  morning watering last 12 minutes.
allowed_changes: [programmes/summer-shaded.xml]
public: false
