from proxy_tasks.task import Task

TASKS: list[type[Task]] = []
