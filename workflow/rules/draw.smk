# Which figures apply depends on the data, so the receipts list their files, and `figure` reaches a single one.


rule draw_predictions:
    input:
        predictions=published,
        ranking=lambda wildcards: plan.ranking_of_variants(names(wildcards)["dataset"]),
    output:
        figures=in_cache("draw_predictions/{dataset}/{validation}/{part}/{key}.pickle"),
        receipt=in_cache("draw_predictions/{dataset}/{validation}/{part}/{key}.json"),
    log:
        in_results("logs/draw_predictions/{dataset}/{validation}/{part}/{key}.log"),
    retries: 0
    localrule: True
    run:
        session.run("draw_predictions", names(wildcards), input, output, log, {"part": wildcards.part})


rule draw_comparisons:
    input:
        comparisons=receipts_of("compare"),
        audit=receipts_of("score_audit"),
    output:
        figures=in_cache("draw_comparisons/{dataset}/{part}/{key}.pickle"),
        receipt=in_cache("draw_comparisons/{dataset}/{part}/{key}.json"),
    log:
        in_results("logs/draw_comparisons/{dataset}/{part}/{key}.log"),
    retries: 0
    localrule: True
    run:
        session.run("draw_comparisons", names(wildcards), input, output, log, {"part": wildcards.part})


rule figure:
    input:
        from_predictions=receipts_of("draw_predictions"),
        from_comparisons=receipts_of("draw_comparisons"),
    output:
        figure=in_results(paths.FIGURE),
    log:
        in_results("logs/figure/{dataset}/{figure}.{ending}.log"),
    wildcard_constraints:
        ending="pdf|svg|png|tiff|eps|csv",
    retries: 0
    localrule: True
    run:
        session.run("figure", names(wildcards), input, output, log)
