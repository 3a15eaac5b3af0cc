# Which figures apply depends on the data, so these rules declare their charts, and `figure` reaches the single files.


rule draw_predictions:
    input:
        SCORED,
    output:
        paths.PREDICTION_CHARTS,
    log:
        "results/logs/draw/{dataset}/{validation}.log",
    localrule: True
    params:
        plan.look,
        fingerprint(plan.evaluate),
    run:
        session.step("draw_predictions", wildcards, output, log, shared=True)


rule draw_comparisons:
    input:
        paths.COMPARISONS,
        lambda wildcards: [paths.AUDIT_SCORES] if study.audited and wildcards.dataset != ACROSS else [],
    output:
        paths.COMPARISON_CHARTS,
    log:
        "results/logs/draw/{dataset}.log",
    wildcard_constraints:
        dataset=session.one_of(study.compared),
    localrule: True
    params:
        plan.look,
        study.labels("validation"),
        bool(study.audited),
    run:
        session.step("draw_comparisons", wildcards, output, log, shared=True)


rule figure:
    input:
        charts_beside,
    output:
        Path(paths.FIGURES, "{dataset}", "{figure}.{ending,pdf|svg|png|csv}"),
    log:
        "results/logs/figure/{dataset}/{figure}.{ending}.log",
    wildcard_constraints:
        dataset=session.one_of(study.compared),
    localrule: True
    run:
        session.step("figure", wildcards, output, log, list(map(str, input)))
