rule report:
    input:
        checked=plan.receipts_of("check"),
        published=plan.receipts_of("publish"),
        evaluations=plan.receipts_of("evaluate"),
        figures=[*plan.receipts_of("draw_predictions"), *plan.receipts_of("draw_comparisons")],
    output:
        html=in_results(paths.HTML),
        pdf=in_results(paths.PDF),
        tables=expand(in_results(paths.TABLE), table=paths.TABLE_NAMES),
        paper=[in_results(name) for name in paths.PAPER_FILES],
        receipt=plan.receipts["report"][()],
    log:
        in_results("logs/report.log"),
    retries: 0
    localrule: True
    run:
        session.run("report", {}, input, output, log, {"secret_marks": plan.secret_marks})


rule record:
    input:
        report=rules.report.output.receipt,
    output:
        receipt=plan.receipts["record"][()],
    log:
        in_results("logs/record.log"),
    retries: 0
    localrule: True
    run:
        session.run("record", {}, input, output, log, {"started": plan.started})
