# The data sets, the folds and the search are those of config.yaml, so the fits that both studies need are made once.
title: What the parts of random links contribute
output: results-ablation
baseline: links[units=400,direct=true]  # the full method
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
    tune: {alpha: [0.1, 1, 10, 100]}
    vary: {units: [10, 50, 400], direct: [true, false]}
    label: Random links
  svm:
    class: sklearn.svm.SVC
    tune: {C: [0.1, 1, 10, 100]}
    label: SVM

validation:
  cv: {method: kfold, folds: 5}
