"""How large and how complex a fitted model is. A user's model may hold anything, so neither ever raises."""

import pickle
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline


class _ByteCounter:
    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


def pickled_bytes(model: object) -> float | None:
    """Counted as it is written, so that a large model is never copied."""
    counter = _ByteCounter()
    try:
        pickle.dump(model, counter, protocol=5)
    except Exception:
        return None
    return counter.size


def complexity(estimator: Any) -> float | None:
    """Leaves, support vectors, stored rows or non-zero coefficients, summed over an ensemble. None where unknown."""
    try:
        return _count(estimator)
    except Exception:
        return None


def _count(estimator: Any) -> int:
    if isinstance(estimator, Pipeline):
        return _count(estimator[-1])
    known = vars(estimator)
    if "best_estimator_" in known:
        return _count(known["best_estimator_"])
    if "tree_" in known:
        return int(known["tree_"].node_count + 1) // 2
    if "_predictors" in known:  # histogram gradient boosting
        return sum((len(tree.nodes) + 1) // 2 for trees in known["_predictors"] for tree in trees)
    if isinstance(members := known.get("estimators_"), list | np.ndarray):
        return sum(map(_count, members.ravel() if isinstance(members, np.ndarray) else members))
    if "support_" in known and "support_vectors_" in known:
        return len(known["support_"])
    if "n_samples_fit_" in known:
        return int(known["n_samples_fit_"])
    if "transduction_" in known and "estimator_" in known:  # self-training
        return _count(known["estimator_"])
    layers = known["coefs_"] if "coefs_" in known else [known["coef_"]]
    return sum(int(np.count_nonzero(layer.astype(float))) for layer in layers)
