kind: find-then-change
goal: >-
  In German, the button that places the booking and charges the card just says "Weiter". Change
  the German text of that one button to "Zahlungspflichtig buchen".
allowed_changes: [locales/de.json]
public: false
