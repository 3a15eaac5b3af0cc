"""The verdict across data sets, in plain words."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from clfbench.comparison.across import League
from clfbench.comparison.decision import tied_for_best
from clfbench.comparison.registry import TESTS
from clfbench.comparison.result import Comparison, Difference, Question, Verdict
from clfbench.comparison.within import MAJORITY, against_majority
from clfbench.comparison.wording import Wording, p_text
from clfbench.evaluation.result import Evaluation
from clfbench.formatting import counted, listing, number


def verdict_across(
    league: League,
    differences: Sequence[Difference],
    evaluations: Mapping[str, Evaluation],
    within: Mapping[str, Comparison],
    question: Question,
    dataset_labels: Mapping[str, str],
) -> Verdict:
    def places(datasets: Iterable[str]) -> str:
        return listing([dataset_labels.get(dataset, dataset) for dataset in datasets])

    order, measure = league.family.names, question.measure.label
    words = Wording(question, order, differences, league.family.baseline, "data set")
    datasets = counted(len(league.datasets), "data set")
    cautions = _gaps(league, evaluations, words, places)
    judged = [name for name in league.datasets if name in within and within[name].design.traits.has_splits]
    each_dataset = [f"{places([name])}: {within[name].verdict.headline}" for name in judged]
    if not order:
        headline = f"No classifier has a value for {measure} on every data set, so there is no comparison across them."
        return Verdict(headline, each_dataset, "A test across data sets needs a complete table.", cautions)

    cautions = _majority(league, evaluations, words, places) + cautions
    if len(order) == 1:
        headline = (
            f"The mean {measure} of {words.names(order)} over {datasets} is {number(league.means[order[0]])}; "
            "there is no other classifier with a value on all of them."
        )
        return Verdict(headline, each_dataset if league.gaps else [], "A test needs two classifiers.", cautions)

    test = TESTS["wilcoxon"].label
    if league.is_powerless:
        headline = (
            f"{_leads_by_dataset(league, within, words)}; with only {datasets} there is too little data to tell "
            "which is better in general."
        )
        why = (
            f"The {test} needs at least {league.datasets_needed} data sets to find any difference among "
            f"{len(order)} classifiers at α = {question.alpha:g}"
            f"{', so rely on the result for each data set' * bool(judged)}."
        )
        return Verdict(headline, each_dataset + words.findings(), why, cautions + words.cautions())

    ranks = league.mean_ranks
    leaders = tied_for_best(order, ranks)
    rank = number(ranks[order[0]], 2)
    if len(leaders) > 1:
        lead = f"{words.names(leaders, 4)} share the best mean rank in {measure} ({rank})"
    else:
        second = f"{number(ranks[order[1]], 2)} for {words.names(order[1:2])}"
        lead = f"{words.names(leaders)} has the best mean rank in {measure} ({rank}, against {second})"
    gate = (
        f"the {TESTS['iman_davenport'].label} asks whether any classifiers differ ({p_text(league.omnibus.p)}), then "
    )
    why = (
        "Data sets are independent but their scores are not on one scale, so "
        f"{gate if league.has_gate else ''}the {test} compares ranked differences{words.adjustment()}."
    )
    if league.is_gate_closed and any(pair.p_adjusted < question.alpha for pair in differences):
        cautions.append(
            f"The {TESTS['iman_davenport'].label} finds no difference overall, so no pair counts as significant, "
            "however small its own p-value."
        )
    if any(
        pair.value * question.measure.sign * (-1 if pair.outcome == "worse" else 1) < 0
        for pair in differences
        if pair.outcome in ("better", "worse")
    ):
        cautions.append(
            "For some pair the mean difference points against the test: a few data sets with large differences "
            "outweigh the many on which the test rests."
        )
    headline = words.headline(f"Over {datasets}, {lead}", leaders)
    return Verdict(headline, words.findings(), why, cautions + words.cautions(), words.supported)


def _leads_by_dataset(league: League, within: Mapping[str, Comparison], words: Wording) -> str:
    measure = words.question.measure
    leads: Counter[str] = Counter()
    significant: Counter[str] = Counter()
    for dataset in league.datasets:
        if dataset in within and len(best := within[dataset].best[measure.name]) == 1:
            leads[best[0]] += 1
            significant[best[0]] += within[dataset].verdict.supported and words.question.baseline in (None, best[0])
    if not leads:
        return f"No classifier alone has the best {measure.label} on any data set"
    parts: list[str] = []
    for name, count in leads.most_common():
        where = f"on {count}" if parts else f"has the best {measure.label} on {counted(count, 'data set')}"
        proven = f" (significantly on {significant[name]})" if significant[name] else ""
        parts.append(f"{words.names([name])} {where}{proven}")
    tied = len(league.datasets) - leads.total()
    return listing(parts, most=len(parts)) + f", with a tie for first place on {tied}" * (tied > 0)


def _gaps(
    league: League, evaluations: Mapping[str, Evaluation], words: Wording, places: Callable[[Iterable[str]], str]
) -> list[str]:
    measure = words.question.measure
    cautions = [
        f"{words.names([name])} is left out of the comparison across data sets: it failed or has no {measure.label} "
        f"on {places(missing)}."
        for name, missing in league.gaps.items()
    ]
    if empty := [dataset for dataset in evaluations if dataset not in league.datasets]:
        cautions.append(f"No classifier has a value for {measure.label} on {places(empty)}, which is left out.")
    partial = [
        dataset
        for dataset in league.datasets
        if any(evaluations[dataset].assessments[name].estimates[measure.name].left_out for name in words.order)
    ]
    if partial:
        cautions.append(f"On {places(partial)}, {measure.label} is undefined on some splits; the rest are averaged.")
    return cautions


def _majority(
    league: League, evaluations: Mapping[str, Evaluation], words: Wording, places: Callable[[Iterable[str]], str]
) -> list[str]:
    leader = words.order[0]
    duels = {dataset: against_majority(evaluations[dataset], leader, words.question) for dataset in league.datasets}
    if behind := [dataset for dataset, duel in duels.items() if duel is not None and duel.order[0] == MAJORITY]:
        return [f"{words.names([leader])} is no better than always predicting the majority class on {places(behind)}."]
    return []
