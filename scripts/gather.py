"""Join the jobs of a classifier whose splits were spread over several."""

from clfbench.pipeline import stored
from clfbench.pipeline.job import Job
from clfbench.results import paths


def main(job: Job) -> None:
    jobs = job.study.classifiers[job.names["classifier"]].jobs
    results = [job.load(paths.SHARE, share=str(number)) for number in range(jobs)]
    errors = [result for result in results if isinstance(result, str)]
    stored.save_fits(job, errors[0] if errors else [share for result in results for share in result])
