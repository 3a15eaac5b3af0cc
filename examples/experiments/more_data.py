"""Data sets that need no download: a part of scikit-learn's digits, and four that its generators simulate."""

from sklearn import datasets

ROWS = 400


def three_or_eight():
    images, digits = datasets.load_digits(return_X_y=True)
    is_kept = (digits == 3) | (digits == 8)
    return images[is_kept], digits[is_kept]


def moons():
    return datasets.make_moons(ROWS, noise=0.3, random_state=0)


def shells():
    return datasets.make_gaussian_quantiles(n_samples=ROWS, n_features=4, n_classes=3, random_state=0)


def hastie():
    return datasets.make_hastie_10_2(ROWS, random_state=0)


def clusters():
    return datasets.make_classification(ROWS, n_features=20, n_informative=6, random_state=0)
