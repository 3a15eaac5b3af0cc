"""Nested tuning with GridSearchCV inside cross_validate, for accuracy alone. Usage: tuned.py STUDY"""

import sys
import warnings

from by_hand import datasets
from sklearn.model_selection import cross_validate

warnings.simplefilter("ignore")
for dataset, features, labels, models, splitter in datasets(sys.argv[1]):
    for name, search in models.items():
        print(dataset, name, cross_validate(search, features, labels, cv=splitter, n_jobs=2)["test_score"].mean())
