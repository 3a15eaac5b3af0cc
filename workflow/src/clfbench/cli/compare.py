"""`clfbench compare`."""

import re
from argparse import Namespace

import pandas as pd

from clfbench.api.comparing import compare
from clfbench.cli.data_options import FILE_OPTIONS, advising_options, given_keys
from clfbench.errors import UserError, naming
from clfbench.evaluation.given_scores import read_score_table
from clfbench.formatting import fitted, report_paths
from clfbench.study.datasets import DatasetEntry

ADVICE_ON_LOADERS = re.compile(r"(name a Python function that reads it in|use a|read it with a) `loader`")


def main(arguments: Namespace) -> int:
    not_passed = {"command", "snakemake", "scores", *FILE_OPTIONS}
    options = {key: value for key, value in vars(arguments).items() if key not in not_passed}
    options["columns"] = dict(arguments.columns)
    scores = _read(arguments)
    with naming(arguments.scores):
        result = compare(scores, **options)
    out = arguments.out.resolve()
    direction = f"{result.question.measure.better.capitalize()} is taken as better."
    print(f"{direction}\n\n{fitted(str(result))}\n\n{report_paths(out)}")
    return 0


def _read(arguments: Namespace) -> pd.DataFrame:
    """The readers advise on the keys of a study file, which this command does not have."""
    try:
        with advising_options(FILE_OPTIONS):
            return read_score_table(DatasetEntry(path=str(arguments.scores), **given_keys(arguments)))
    except UserError as error:
        advice = "read it in Python and call `clfbench.compare`"
        raise UserError(ADVICE_ON_LOADERS.sub(advice, str(error))) from None
