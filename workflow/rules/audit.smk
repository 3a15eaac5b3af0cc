rule audit_split:
    input:
        rules.download.output,
    output:
        paths.AUDIT_TRIALS,
    log:
        "results/logs/audit/{dataset}/split.log",
    priority: 1  # it may refuse the sample size
    localrule: True
    params:
        fingerprint(plan.audit_split),
    run:
        session.step("audit_split", wildcards, output, log, shared=True)


AUDITED = {file_name(name): name for name in study.audited}


rule audit_train:
    input:
        paths.AUDIT_TRIALS,
    output:
        paths.AUDIT_TRAINED,
    log:
        "results/logs/audit/{dataset}/train/{audited}.log",
    wildcard_constraints:
        audited=session.one_of(study.audited),
    priority: -1
    resources:
        mem_mb=lambda wildcards: study.classifiers[AUDITED[wildcards.audited]].mem_mb,
        runtime=lambda wildcards: study.classifiers[AUDITED[wildcards.audited]].runtime,
    params:
        lambda wildcards: plan.audit_train(session.names(wildcards)["dataset"], AUDITED[wildcards.audited]),
    run:
        session.step("audit_train", wildcards, output, log, shared=True)


rule audit_score:
    input:
        paths.AUDIT_TRIALS,
        expand(paths.AUDIT_TRAINED, audited=AUDITED, allow_missing=True),
    output:
        paths.AUDIT_SCORES,
    log:
        "results/logs/audit/{dataset}/score.log",
    localrule: True
    params:
        fingerprint(plan.audit_score),
    run:
        session.step("audit_score", wildcards, output, log, shared=True)
