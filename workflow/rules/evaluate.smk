rule evaluate:
    input:
        predictions=published,
        learning_curve=published_sizes,
    output:
        evaluations=in_cache("evaluate/{dataset}/{validation}/{key}.pickle"),
        receipt=in_cache("evaluate/{dataset}/{validation}/{key}.json"),
    log:
        in_results("logs/evaluate/{dataset}/{validation}/{key}.log"),
    priority: 1
    retries: 0
    localrule: True
    run:
        session.run("evaluate", names(wildcards), input, output, log)


rule score_audit:
    input:
        predictions=lambda wildcards: plan.audit_cells(**names(wildcards)),
    output:
        audit=in_cache("score_audit/{dataset}/{key}.pickle"),
        receipt=in_cache("score_audit/{dataset}/{key}.json"),
    log:
        in_results("logs/score_audit/{dataset}/{key}.log"),
    retries: 0
    localrule: True
    run:
        session.run("score_audit", names(wildcards), input, output, log)


rule compare:
    input:
        evaluations=compared,
    output:
        comparisons=in_cache("compare/{dataset}/{key}.pickle"),
        receipt=in_cache("compare/{dataset}/{key}.json"),
    log:
        in_results("logs/compare/{dataset}/{key}.log"),
    priority: 1
    retries: 0
    localrule: True
    run:
        session.run("compare", names(wildcards), input, output, log)
