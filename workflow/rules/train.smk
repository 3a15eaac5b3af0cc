# `train` and `enter` make only the cells that the store lacks. The others are plain inputs of `publish`.
# Only `train` goes to a cluster, and only there can another attempt help: every other rule has `retries: 0`.


rule train:
    input:
        data=lambda wildcards: stored_data(cell_of(wildcards).dataset),
        splits=lambda wildcards: stored_splits(*cell_of(wildcards)[:2]),
        checked=plan.receipts_of("check"),
    output:
        receipt=in_store(store.CELL),
    log:
        in_results("logs/train/{key}.log"),
    wildcard_constraints:
        key=tasks_that(lambda entry: entry.class_path),
    threads: lambda wildcards: session.resources_of(wildcards.key).threads
    resources:
        **adapter.UNCOUNTED,
        mem_mb=lambda wildcards: session.resources_of(wildcards.key).mem_mb,
        runtime=lambda wildcards: session.resources_of(wildcards.key).runtime,
        gpu=lambda wildcards: session.resources_of(wildcards.key).gpus,
        nodes=1,
    params:
        cell=lambda wildcards: "/".join(cell_of(wildcards)),
    message:
        "train {params.cell} as {wildcards.key}"
    run:
        session.train(wildcards.key, output, log)


# Predictions made elsewhere, and existing scores in the data.
rule enter:
    input:
        data=lambda wildcards: stored_data(cell_of(wildcards).dataset),
        splits=lambda wildcards: stored_splits(*cell_of(wildcards)[:2]),
        checked=plan.receipts_of("check"),
    output:
        receipt=in_store(store.CELL),
    log:
        in_results("logs/enter/{key}.log"),
    wildcard_constraints:
        key=tasks_that(lambda entry: not entry.class_path),
    priority: 2
    retries: 0
    localrule: True
    run:
        session.run("enter", cell_of(wildcards)._asdict(), input, output, log)


# It copies the data's facts, the splits and the predictions to the results. Its receipt lists those files.
rule publish:
    input:
        data=lambda wildcards: stored_data(names(wildcards)["dataset"]),
        splits=lambda wildcards: stored_splits(**names(wildcards)),
        cells=lambda wildcards: [
            ancient(receipt) for receipts in plan.cells_under(**names(wildcards)).values() for receipt in receipts
        ],
    output:
        receipt=in_cache("publish/{dataset}/{validation}/{key}.json"),
    log:
        in_results("logs/publish/{dataset}/{validation}/{key}.log"),
    priority: 1
    retries: 0
    localrule: True
    run:
        session.run("publish", names(wildcards), input, output, log, {"cells": plan.cells_under(**names(wildcards))})


if study.train:

    # For one cell that is asked for by its path.
    rule publish_cell:
        input:
            splits=lambda wildcards: stored_splits(*CellName(**names(wildcards))[:2]),
            cell=lambda wildcards: ancient(plan.cells[CellName(**names(wildcards))]),
        output:
            predictions=in_results(paths.PREDICTIONS),
            seen=in_results(paths.SEEN),
            fits=in_results(paths.FITS),
        log:
            in_results("logs/publish_cell/{dataset}/{validation}/{classifier}.log"),
        localrule: True
        run:
            session.run("publish_cell", names(wildcards), input, output, log)
