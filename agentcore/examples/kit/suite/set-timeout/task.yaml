kind: single-file
goal: Set the request timeout in settings.json to 30 seconds.
allowed_changes: [settings.json]
checks:
  - type: json
    path: settings.json
    equals: {timeout: 30, retries: 2}
