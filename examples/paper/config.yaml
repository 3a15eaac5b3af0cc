title: Three classifiers for breast cancer diagnosis

datasets:
  wdbc: {builtin: wdbc, positive: malignant, label: WDBC}

classifiers:
  logistic_regression:
    class: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
    label: Logistic regression
  lda:
    class: sklearn.discriminant_analysis.LinearDiscriminantAnalysis
    label: LDA
  tree:
    class: sklearn.tree.DecisionTreeClassifier
    tune: {max_depth: [2, 4]}
    search: {folds: 3}
    label: Decision tree

validation:
  cv: {method: kfold, folds: 10, repeats: 3}
  holdout: {method: holdout, test_size: 0.3}

figures:
  figure2: my_paper.figure2
