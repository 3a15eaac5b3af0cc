title: Your own model, on synthetic patients
metric: roc_auc

datasets:
  visits: {path: data/visits.csv, target: diagnosis, positive: ill, group: patient, label: Synthetic visits}

classifiers:
  centroids:
    class: centroids.ShrunkenCentroids  # centroids.py, beside this file
    tune: {shrinkage: [0, 0.1, 0.2, 0.4]}
    label: Shrunken centroids
  logistic:
    class: sklearn.linear_model.LogisticRegression
    label: Logistic regression
  outside:
    predictions: data/outside.csv  # written by outside.py
    label: Outside 5-NN

validation:
  cv: {method: kfold, folds: 10, repeats: 5}
