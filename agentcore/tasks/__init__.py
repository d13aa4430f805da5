"""Tasks: a starting folder, a goal, a check and a reference solution."""

from agentcore.tasks.loader import load_tasks, read_tasks
from agentcore.tasks.task import Plan, Task, TaskSet

__all__ = ["Plan", "Task", "TaskSet", "load_tasks", "read_tasks"]
