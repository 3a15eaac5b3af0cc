FINDINGS = [*every(paths.EVALUATIONS), *every(paths.COMPARISONS, dataset=study.compared)]

if study.train:

    rule describe:
        input:
            every(paths.FACTS, paths.FITS, paths.EVALUATIONS),
        output:
            paths.MANIFEST,
        log:
            "results/logs/describe.log",
        localrule: True
        params:
            plan.whole_study,
            plan.look,
        run:
            session.step("describe", wildcards, output, log)


rule report:
    input:
        FINDINGS,
        every(paths.FACTS, paths.FITS, paths.PREDICTION_CHARTS),
        every(paths.COMPARISON_CHARTS, dataset=study.compared),
        paths.MANIFEST,
    output:
        paths.HTML,
        paths.PDF,
        paths.SUMMARY,
        [f"{paths.TABLES}/{table}.csv" for table in paths.TABLE_NAMES],
        paths.PAPER_FILES,
    log:
        "results/logs/report.log",
    localrule: True
    params:
        plan.whole_study,
    run:
        session.step("report", wildcards, output, log)


rule record:
    input:
        rules.report.output,
    output:
        paths.RECORDED,
    log:
        "results/logs/record.log",
    localrule: True
    run:
        session.step("record", wildcards, output, log)
