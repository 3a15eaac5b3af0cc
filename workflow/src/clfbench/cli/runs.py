"""`clfbench runs`."""

import sys
from argparse import Namespace
from datetime import datetime, timedelta

from clfbench.errors import UserError
from clfbench.formatting import number, printable
from clfbench.results.records import Record, history
from clfbench.tracking.changes import changes, commit


def main(arguments: Namespace) -> int:
    rows, previous, status = [["Run", "Finished", "Took", "Commit", "Changed", "Leader"]], None, 0
    for record in history(arguments.config):
        try:
            rows.append(list(map(printable, _row(record, previous))))
            previous = record
        except UserError as error:  # one bad record must not hide the others
            print(error, file=sys.stderr)
            status = 2
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))
    return status


def _row(record: Record, previous: Record | None) -> list[str]:
    outcome = record.outcome
    seconds = outcome["seconds"]
    kinds = changes(previous.manifest, record.manifest) if previous else {}
    return [
        str(record.number),
        f"{datetime.fromisoformat(outcome['finished']).astimezone():%Y-%m-%d %H:%M}",
        f"{seconds:.1f} s" if seconds < 60 else str(timedelta(seconds=round(seconds))),
        commit(record.manifest),
        ", ".join(kind for kind in kinds if kind != "git"),
        _leader(record) + "; incomplete" * outcome["is_incomplete"],
    ]


def _leader(record: Record) -> str:
    verdict = next(iter(record.outcome["verdicts"]), None)
    if not verdict or verdict["estimate"] is None:
        return "none"
    support = ", beats all rivals" if verdict["supported"] else ", not shown to beat all" * bool(verdict["against"])
    metric = "mean " * (not verdict["dataset"]) + record.manifest["study"]["metric"]
    return f"{verdict['leader']}: {metric} {number(verdict['estimate'])}{support}"
