"""What the models share.

A task lists its `Model`s in `Task.models`. `datasets.prepare` turns items and gold into a `Trial`,
which fits and scores any of them: `prepare(model, task.targets(), examples, Resources()).score(model)`.
"""
