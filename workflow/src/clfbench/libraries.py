"""The libraries that every run uses, whatever its estimators. A manifest records their versions."""

LIBRARIES = ("scikit-learn", "numpy", "scipy", "pandas", "pyarrow", "matplotlib", "snakemake", "typst")
