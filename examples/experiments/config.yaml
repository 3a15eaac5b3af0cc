title: Random links against three tuned baselines
baseline: links  # every test is of the new method against another
search: {folds: 3}

datasets:
  wdbc: {builtin: wdbc, label: WDBC}
  wine: {builtin: wine, label: Wine}
  iris: {builtin: iris, label: Iris}
  digits: {loader: more_data.three_or_eight, label: Digits 3 and 8}
  moons: {loader: more_data.moons, label: Moons}
  shells: {loader: more_data.shells, label: Shells}
  hastie: {loader: more_data.hastie, label: Hastie}
  clusters: {loader: more_data.clusters, label: Clusters}

classifiers:
  links:
    class: random_links.RandomLinks
    params: {units: 400, direct: true}
    tune: {alpha: [0.1, 1, 10, 100]}
    label: Random links
  logistic:
    class: sklearn.linear_model.LogisticRegression
    params: {max_iter: 1000}
    tune: {C: [0.01, 0.1, 1, 10]}
    label: Logistic regression
  svm:
    class: sklearn.svm.SVC
    tune: {C: [0.1, 1, 10, 100]}
    label: SVM
  boosting:
    class: sklearn.ensemble.HistGradientBoostingClassifier
    params: {min_samples_leaf: 5}
    tune: {max_depth: [2, 4], learning_rate: [0.1, 0.3]}
    label: Boosting

validation:
  cv: {method: kfold, folds: 5, train_size: [0.2, 0.5, 1]}
