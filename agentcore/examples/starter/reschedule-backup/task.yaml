kind: single-file
goal: In the crontab file, move the full backup to 03:30 on Sundays only.
allowed_changes: [crontab]
public: true
