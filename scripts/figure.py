"""Write one figure file that was asked for by name."""

from clfbench.errors import UserError, suggest
from clfbench.figures.writing import write_figures
from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths


def main(job: Job, drawn: list[str]) -> None:
    wanted = job.outputs[0]
    places = {
        f"{paths.RESULTS}/{place.stem}{wanted.suffix}": place for file in drawn for place in job.load(file).figures
    }
    if str(wanted) not in places:
        raise UserError(f"there is no figure {wanted}. {suggest(str(wanted), places)}")
    write_figures(stored.results(job), [places[str(wanted)]], wanted.suffix[1:])
