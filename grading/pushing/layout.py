"""The folders of a course folder that are sent. The rest of a repository stays at home."""

TASK_SETS, ASSIGNMENTS = "task-sets", "assignments"
