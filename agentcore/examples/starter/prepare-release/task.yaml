kind: multi-file
goal: Prepare release 1.5.0 of this mod, dated 2025-03-14, following the steps in RELEASING.md.
allowed_changes: [mod.toml, site/latest.json, CHANGELOG.md]
public: false
