"""The names in the study that the report's tests share."""

CLASSIFIERS = ["<b>a&b</b>", "50%_$x$", "=1+1"]
DATASETS = ["größe", "#let x"]
CLASSES = ("<i>None", "$0_$50")
TITLE = "</title><script>alert(1)</script> *bold* @x"
LONG_NAMES = [f"Gradient boosted trees with a learning rate of 0.{index:02} and no depth limit" for index in range(6)]
LONG_NAMES += [f"sklearn_ensemble_HistGradientBoostingClassifier_rate_{index:02}_tuned_version2" for index in range(6)]
