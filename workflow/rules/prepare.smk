# Entries that agree share a key, and so a job. Messages then name the first of them.
DATA = {path.stem: {"dataset": name} for name, path in reversed(plan.data.items())}
SPLITS = {path.stem: {"dataset": pair[0], "validation": pair[1]} for pair, path in reversed(plan.splits.items())}


# Outputs in the store are `update`s, so that Snakemake does not delete what another study has just written there.
rule download:
    output:
        receipt=update(in_store(store.DATA)),
    log:
        in_results("logs/download/{key}.log"),
    priority: 2
    retries: 0
    localrule: True
    run:
        session.run("download", DATA[wildcards.key], input, output, log)


rule split:
    input:
        data=lambda wildcards: stored_data(SPLITS[wildcards.key]["dataset"]),
    output:
        splits=update(in_store(store.SPLITS)),
    log:
        in_results("logs/split/{key}.log"),
    priority: 2
    retries: 0
    localrule: True
    run:
        session.run("split", SPLITS[wildcards.key], input, output, log)


rule check_classifier:
    output:
        receipt=in_cache("check_classifier/{classifier}/{key}.json"),
    log:
        in_results("logs/check_classifier/{classifier}/{key}.log"),
    priority: 3
    retries: 0
    localrule: True
    run:
        session.run("check_classifier", names(wildcards), input, output, log)


# Training waits for this, so that a mistake anywhere in the study costs no fit.
rule check:
    input:
        classifiers=plan.receipts_of("check_classifier"),
        data=[stored_data(name) for name in plan.data],
        splits=[stored_splits(*pair) for pair in plan.splits],
    output:
        receipt=in_cache("check/{key}.json"),
    log:
        in_results("logs/check/{key}.log"),
    priority: 3
    retries: 0
    localrule: True
    run:
        session.run("check", {}, input, output, log)


rule export_splits:
    input:
        splits=lambda wildcards: stored_splits(**names(wildcards)) if study.train else in_results(paths.SPLITS),
    output:
        table=in_results(paths.SPLITS_CSV),
    log:
        in_results("logs/export_splits/{dataset}/{validation}.log"),
    retries: 0
    localrule: True
    run:
        session.run("export_splits", names(wildcards), input, output, log)


rule splits:
    input:
        [in_results(paths.fill(paths.SPLITS_CSV, **pair)) for pair in study.pairs()],
    localrule: True
