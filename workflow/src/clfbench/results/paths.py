"""Where everything is under `results/`. The rules use these patterns as they are, and the steps fill them in."""

from pathlib import Path

from clfbench.files import file_name

RESULTS = "results"

# Kept facts. Everything else derives from these.
FACTS = "results/data/{dataset}.json"
SPLITS = "results/splits/{dataset}/{validation}.parquet"
PREDICTIONS = "results/predictions/{dataset}/{validation}/{classifier}.parquet"
SEEN = "results/fits/{dataset}/{validation}/{classifier}.parquet"
FITS = "results/fits/{dataset}/{validation}/{classifier}.json"
MANIFEST = "results/manifest.json"
CELL = (PREDICTIONS, SEEN, FITS)

DOWNLOADS = "results/downloads"
SPLITS_CSV = "results/splits/{dataset}/{validation}.csv"
TABLES = "results/tables"
TABLE_NAMES = ("summary", "scores", "bootstrap", "tests", "ranks", "differences", "per_class", "averages", "confusion")
FIGURES = "results/figures"
PAPER = "results/paper"
PAPER_FILES = [f"{PAPER}/{name}" for name in ("numbers.tex", "methods.tex", "methods.md", "references.bib")]
HTML = "results/report.html"
PDF = "results/report.pdf"
LOGS = "results/logs"
SNAKEMAKE_LOG = "results/logs/snakemake.log"
RUNS = "results/runs"
MLFLOW = "results/mlflow.db"

# Working files of this release, rebuilt whenever they are missing.
CACHE = "results/.cache"
PLAN = "results/.cache/plan.pickle"
FEATURES = "results/.cache/data/{dataset}.npy"
ROWS = "results/.cache/data/{dataset}.npz"
CHECKED = "results/.cache/checked"
SHARE = "results/.cache/shares/{dataset}/{validation}/{classifier}/{share}.pickle"
EVALUATIONS = "results/.cache/evaluations/{dataset}/{validation}.pickle"
COMPARISONS = "results/.cache/comparisons/{dataset}.pickle"
PREDICTION_CHARTS = "results/.cache/charts/predictions/{dataset}/{validation}.pickle"
COMPARISON_CHARTS = "results/.cache/charts/comparisons/{dataset}.pickle"
AUDIT_TRIALS = "results/.cache/audit/{dataset}/trials.pickle"
AUDIT_TRAINED = "results/.cache/audit/{dataset}/trained/{audited}.pickle"
AUDIT_SCORES = "results/.cache/audit/{dataset}/scores.pickle"
AUDIT_SECTION = "results/.cache/audit.pickle"
SUMMARY = "results/.cache/summary.json"
RECORDED = "results/.cache/recorded"

SLURM_JOB_NAME = "results/.slurm-job-name"


def fill(pattern: str, **names: str) -> Path:
    """The path, relative to the study's folder, for these names of the user's."""
    return Path(pattern.format(**{key: file_name(name) for key, name in names.items()}))
