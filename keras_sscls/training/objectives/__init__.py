"""How a task's labels are learned: by a step of the network, and by the linear models beside it."""

from keras_sscls.training.objectives.objective import Objective, objective_of
from keras_sscls.training.objectives.sigmoid import SigmoidObjective
from keras_sscls.training.objectives.softmax import SoftmaxObjective

__all__ = ["Objective", "SigmoidObjective", "SoftmaxObjective", "objective_of"]
