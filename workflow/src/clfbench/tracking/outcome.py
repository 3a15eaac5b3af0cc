"""`outcome.json`: how a run ended, and its verdicts."""

import math
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from clfbench.comparison.result import Comparison
from clfbench.measures.of_study import measures_of
from clfbench.study.schema import ACROSS, Study


def outcome(
    study: Study, comparisons: Mapping[str, Mapping[str, Comparison]], started: float, is_incomplete: bool
) -> dict[str, Any]:
    """The content of the file. `comparisons` are by data set, then view. The report's own verdict comes first."""
    return {
        "finished": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": round(time.time() - started, 2),
        "is_incomplete": is_incomplete,
        "timings": [name for name, measure in measures_of(study).items() if measure.timing],
        "verdicts": [
            {"dataset": "" if name == ACROSS else name, "validation": view, **_verdict(comparison)}
            for name in sorted(comparisons, key=lambda name: name != ACROSS)
            for view, comparison in comparisons[name].items()
        ],
    }


def _verdict(comparison: Comparison) -> dict[str, Any]:
    leader = comparison.order[0] if comparison.order else None
    estimate = math.nan if leader is None else float(comparison.estimates[leader].value)
    against = {it.other(leader): it.outcome_of(leader) for it in comparison.differences if leader in (it.a, it.b)}
    return {
        "headline": comparison.verdict.headline,
        "findings": comparison.verdict.findings,
        "cautions": comparison.verdict.cautions,
        "leader": leader,
        "estimate": estimate if math.isfinite(estimate) else None,
        "supported": bool(comparison.verdict.supported),
        "against": against,
    }
