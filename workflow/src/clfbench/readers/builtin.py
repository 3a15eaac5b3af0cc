"""The data sets that ship with scikit-learn, read without importing it."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pyarrow as pa

from clfbench.readers.table import Table

_CELL_MEASURES = [
    "radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity", "concave points", "symmetry",
    "fractal dimension",
]  # fmt: skip
_WINE_MEASURES = [
    "alcohol", "malic_acid", "ash", "alcalinity_of_ash", "magnesium", "total_phenols", "flavanoids",
    "nonflavanoid_phenols", "proanthocyanins", "color_intensity", "hue", "od280/od315_of_diluted_wines", "proline",
]  # fmt: skip

# name: (file, lines before the data, features, classes)
_BUILTINS = {
    "wdbc": (
        "breast_cancer.csv",
        1,
        [form.format(name) for form in ("mean {}", "{} error", "worst {}") for name in _CELL_MEASURES],
        ["malignant", "benign"],
    ),
    "iris": (
        "iris.csv",
        1,
        [f"{part} {size} (cm)" for part in ("sepal", "petal") for size in ("length", "width")],
        ["setosa", "versicolor", "virginica"],
    ),
    "wine": ("wine_data.csv", 1, _WINE_MEASURES, ["class_0", "class_1", "class_2"]),
    "digits": ("digits.csv.gz", 0, [f"pixel_{y}_{x}" for y in range(8) for x in range(8)], list("0123456789")),
}


def builtin_file(name: str) -> Path:
    """Importing `sklearn.datasets` takes far longer than reading its file."""
    package = find_spec("sklearn")
    assert package and package.origin
    return Path(package.origin).parent / "datasets" / "data" / _BUILTINS[name][0]


def read_builtin(name: str) -> Table:
    _, skip, features, classes = _BUILTINS[name]
    *values, labels = np.loadtxt(builtin_file(name), delimiter=",", skiprows=skip, unpack=True)
    columns = dict(zip(features, values, strict=True)) | {"class": [classes[int(label)] for label in labels]}
    cells = {column: pa.chunked_array([held]) for column, held in columns.items()}
    return Table(name, cells, lambda row: f"{name}, row {row + 1}", target="class")
