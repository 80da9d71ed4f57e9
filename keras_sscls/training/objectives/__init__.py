"""How a task's labels are learned: by a step of the network, and by the linear models beside it."""

import pkgutil

from keras_sscls.tasks.task import Task
from keras_sscls.training.objectives.sigmoid import SigmoidObjective
from keras_sscls.training.objectives.softmax import SoftmaxObjective

__all__ = ["SigmoidObjective", "SoftmaxObjective", "objective_of"]


def objective_of(task: Task, num_labels: int) -> SoftmaxObjective:
    objective: SoftmaxObjective = pkgutil.resolve_name(task.objective)(num_labels)
    return objective
