"""Finding a measure by the name that a user gives it."""

import re
from collections.abc import Mapping

from clfbench.errors import UserError, suggest
from clfbench.measures import AVERAGED, MEASURES, Measure

# scikit-learn's scorers negate a loss so that higher is better. A study reports the loss itself.
NEGATED = "neg_"

OTHER_NAMES = {
    "accuracy": ("acc", "f1_micro", "precision_micro", "recall_micro", "recall_weighted"),
    "error_rate": ("misclassification_rate", "zero_one_loss"),
    "recall": ("sensitivity", "tpr", "true_positive_rate"),
    "specificity": ("tnr", "true_negative_rate"),
    "false_positive_rate": ("fpr",),
    "false_negative_rate": ("fnr", "miss_rate"),
    "precision": ("ppv", "positive_predictive_value"),
    "negative_predictive_value": ("npv",),
    "diagnostic_odds_ratio": ("dor",),
    "youden": ("youden_index", "youden_j", "informedness"),
    "mcc": ("matthews_corrcoef",),
    "f1": ("f_measure", "dice"),
    "balanced_accuracy": ("bacc", "balacc", "recall_macro"),
    "geometric_mean": ("g_mean",),
    "jaccard": ("iou",),
    "kappa": ("cohen_kappa",),
    "roc_auc": ("auc", "auroc", "auc_roc", "c_statistic", "roc_auc_ovr"),
    "average_precision": ("ap", "auprc", "pr_auc"),
    "hand_till": ("roc_auc_ovo",),
    "log_loss": ("cross_entropy", "nll"),
    "brier": ("brier_score_loss",),
    "f1_macro": ("macro_f1",),
    "f1_weighted": ("weighted_f1",),
}


def _spelling(name: str) -> str:
    """The form in which names are compared, so that `F1-score`, `f1_score` and `f1` are the same."""
    return re.sub(r"[^\w+]|_", "", name).casefold().removesuffix("score")


_BUILT_IN = MEASURES | AVERAGED
_BY_NAME = _BUILT_IN | {other: _BUILT_IN[name] for name, others in OTHER_NAMES.items() for other in others}
_BY_SPELLING = {_spelling(name): measure for name, measure in _BY_NAME.items()}


def built_in_named(name: str) -> Measure | None:
    return _BY_SPELLING.get(_spelling(name))


def measure_named(key: str, name: str, measures: Mapping[str, Measure]) -> Measure:
    """One of `measures`, or an average over the classes. `key` is where the name was given, for the message."""
    if name in measures:
        return measures[name]
    allowed = AVERAGED | dict(measures)
    found = built_in_named(name.removeprefix(NEGATED))
    if found is None or found.name not in allowed or (name.startswith(NEGATED) and found.better == "higher"):
        others = [other for other, measure in _BY_NAME.items() if measure.name in allowed]
        raise UserError(f"{key}: {name!r} is not known here. {suggest(name, [*measures, *others])}")
    return found
