kind: find-then-change
goal: >-
  Members say that the link in the "forgot my password" email expires before they get to it.
  Make it last two hours.
allowed_changes: [config/tokens.toml]
public: false
