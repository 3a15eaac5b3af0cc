"""`clfbench clean`."""

import os
from argparse import Namespace

from clfbench.errors import UserError
from clfbench.formatting import listing
from clfbench.pipeline.cleaning import clean
from clfbench.study.location import study_folder


def main(arguments: Namespace) -> int:
    if arguments.config.is_dir():
        raise UserError(f"{arguments.config} is a folder. Name a study file in it.")
    studies, freed = clean(study_folder(arguments.config))
    kept = f" All that {listing([os.path.relpath(file) for file in studies])} can use now is kept." if studies else ""
    size = f"{freed / 1e6:,.1f} MB" if freed >= 1e5 else f"{freed / 1e3:,.0f} kB"
    print(f"Freed {size}.{kept}")
    return 0
