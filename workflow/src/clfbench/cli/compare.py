"""`clfbench compare`."""

from argparse import Namespace

from clfbench.api.comparing import compare
from clfbench.errors import naming
from clfbench.evaluation.given_scores import read_score_table
from clfbench.formatting import fitted, report_paths


def main(arguments: Namespace) -> int:
    options = {key: value for key, value in vars(arguments).items() if key not in ("command", "snakemake", "scores")}
    scores = read_score_table(arguments.scores)
    with naming(arguments.scores):
        result = compare(scores, **options)
    out = arguments.out.resolve()
    direction = f"{result.question.measure.better.capitalize()} is taken as better."
    print(f"{direction}\n\n{fitted(str(result))}\n\n{report_paths(out)}")
    return 0
