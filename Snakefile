from snakemake.utils import min_version

min_version("9.27")

from clfbench.results import paths
from clfbench.pipeline.snakefile import open_run

session = open_run(workflow)
study, plan = session.study, session.plan


workdir: plan.folder


include: "workflow/rules/common.smk"


if study.train:

    include: "workflow/rules/download.smk"
    include: "workflow/rules/split.smk"
    include: "workflow/rules/train.smk"


include: "workflow/rules/evaluate.smk"
include: "workflow/rules/compare.smk"
include: "workflow/rules/draw.smk"
include: "workflow/rules/report.smk"


if study.audited:

    include: "workflow/rules/audit.smk"


rule all:
    default_target: True
    input:
        # Snakemake remakes a missing file in the middle of the chain only if it is asked for.
        every(paths.FEATURES, paths.SPLITS, *paths.CELL) if study.train else [],
        every(paths.PREDICTION_CHARTS),
        every(paths.COMPARISON_CHARTS, dataset=study.compared),
        rules.report.output,
        rules.record.output,
    localrule: True


onstart:
    session.start(workflow)
