"""How often verdicts are wrong: false claims, power and coverage, through clfbench's own evaluation and comparison.

    python benchmarks/honesty.py [--trials N] [--only TEXT] [--every-setting]

Prints the tables of docs/statistics.md. Each setting has its own seed, so `--only` changes no number.
"""

import argparse
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product

import numpy as np
from honesty_worlds import CLASSES, World, fixed_model, plan, train
from scipy.special import stdtr

from clfbench.arrays import Array
from clfbench.comparison.compare import compare_across, compare_within
from clfbench.comparison.result import Comparison, Question
from clfbench.comparison.signs import wilcoxon
from clfbench.evaluation.evaluate import evaluate
from clfbench.evaluation.given_scores import AS_GIVEN
from clfbench.evaluation.result import Assessment, Estimate, Evaluation
from clfbench.evaluation.scoring import value_of
from clfbench.evaluation.transductive import transductive_view
from clfbench.measures import MEASURES
from clfbench.measures.problem import Problem
from clfbench.measures.stack import Stack
from clfbench.splitting.design import Design
from clfbench.splitting.splits import Split, Splits
from clfbench.study.validation import FiveByTwo, Holdout, KFold, Method

ALPHA = 0.05
PROBLEM = Problem(CLASSES, positive=1)
ACCURACY = MEASURES["accuracy"]
POWER_EVERY = 4  # power needs fewer trials than a rate that must be told from 7%
ADVANTAGE = 1.5  # the signal of the better classifier, as a multiple of the others'

VALIDATIONS: dict[str, Method] = {
    "10×10 CV": KFold(method="kfold", folds=10, repeats=10),
    "3×10 CV": KFold(method="kfold", folds=10, repeats=3),
    "10-fold CV": KFold(method="kfold", folds=10),
    "5×20 CV": KFold(method="kfold", folds=20, repeats=5),
    "10×2 CV": KFold(method="kfold", folds=2, repeats=10),
    "5×2cv": FiveByTwo(method="5x2cv"),
    "30 hold-outs of 30%": Holdout(method="holdout", test_size=0.3, repeats=30),
    "100 hold-outs of 10%": Holdout(method="holdout", test_size=0.1, repeats=100),
    "10-fold CV, hidden 80%": KFold(method="kfold", folds=10, labelled=0.2),
}
LEARNING = [
    *(World(*facts) for facts in product(("stable", "unstable"), (60, 200), (0.5, 0.2))),
    World("stable", 60, 0.5, signal=0),
    World("stable", 60, 0.5, signal=4),
]
FITTED = [World("fixed", *facts) for facts in product((50, 200), (0.5, 0.2), (1.5, 2.5))]
TEST_SET_MEASURES = {name: MEASURES[name] for name in ("accuracy", "roc_auc", "f1", "log_loss")}


@dataclass
class Tally:
    """Of one deciding test in one setting."""

    rates: dict[str, list[bool]] = field(default_factory=lambda: defaultdict(list))
    estimates: list[tuple[float, float, float]] = field(default_factory=list)  # value, low, high
    truth: float | None = None  # None: the mean of the estimates, which are unbiased

    def add_equal(self, comparison: Comparison) -> None:
        self.rates["false claims"].append(any(pair.outcome in ("better", "worse") for pair in comparison.differences))
        self.rates["difference covered"] += [p.low <= 0 <= p.high for p in comparison.differences if p.low == p.low]
        self.estimates += [(e.value, e.low, e.high) for e in comparison.estimates.values() if e.low == e.low]
        for test in dict.fromkeys(row.test for row in comparison.tests):
            self.rates[test].append(any(row.p_adjusted < ALPHA for row in comparison.tests if row.test == test))

    def add_unequal(self, comparison: Comparison) -> None:
        self.rates["power"].append(any(p.a == "better" and p.outcome == "better" for p in comparison.differences))

    def summary(self) -> dict[str, float]:
        shares = {name: float(np.mean(hits)) for name, hits in self.rates.items() if hits}
        if self.estimates:
            value, low, high = np.transpose(self.estimates)
            truth = value.mean() if self.truth is None else self.truth
            shares["estimate covered"] = float(np.mean((low <= truth) & (truth <= high)))
        return shares


def compared(evaluation: Evaluation, measure: str, *names: str) -> Comparison:
    chosen = replace(evaluation, assessments={name: evaluation.assessments[name] for name in names}, majority=None)
    return compare_within(chosen, Question(MEASURES[measure], ALPHA), {})


def signals(world: World, trial: int) -> dict[str, float]:
    """Power is measured only on the usual signal, so that its range compares like with like."""
    has_better = trial % POWER_EVERY == 0 and world.signal == World.signal
    return {"a": world.signal, "b": world.signal} | ({"better": world.signal * ADVANTAGE} if has_better else {})


def on_splits(name: str, world: World, trials: int, random: np.random.Generator) -> dict[str, Tally]:
    tally, validation = Tally(), VALIDATIONS[name]
    for trial in range(trials * (3 if name == "10×10 CV" else 1)):  # the default design is the closest to the limit
        planned = plan(validation, world.rows, world.draw_positives(random))
        cells = {key: train(world, planned, signal, random) for key, signal in signals(world, trial).items()}
        splits, cells = transductive_view(planned.splits, cells) if validation.labelled else (planned.splits, cells)
        evaluation = evaluate(splits, cells, PROBLEM, {"accuracy": ACCURACY}, seed=trial)
        tally.add_equal(compared(evaluation, "accuracy", "a", "b"))
        if "better" in cells:
            tally.add_unequal(compared(evaluation, "accuracy", "a", "better"))
        a, b = (evaluation.assessments[key].scores["accuracy"] for key in "ab")
        t = abs((a - b).mean()) / max((a - b).std(ddof=1), 1e-12) * len(a) ** 0.5
        tally.rates["naive t"].append(2 * stdtr(len(a) - 1, -t) < ALPHA)
        tally.rates["naive Wilcoxon"].append(wilcoxon(np.round(a - b, 10)[None], exact_up_to=20)[0].p[0] < ALPHA)
    return {name: tally}


def population_values(world: World, random: np.random.Generator) -> dict[str, float]:
    truth = (random.random(1_000_000) < world.positives).astype(np.int32)
    test = fixed_model(truth, random.normal(size=len(truth)), world.signal, world.positives).test
    stack = Stack(test.split, truth, test.predicted, test.scores, 1, PROBLEM)
    return {name: float(value_of(measure, stack)[0]) for name, measure in TEST_SET_MEASURES.items()}


def on_test_set(tie: str, world: World, trials: int, random: np.random.Generator) -> dict[str, Tally]:
    """Two equally good fitted models, whose errors are correlated. `tie` is "", "groups" or "copies"."""
    names = ["accuracy", "roc_auc"] if tie == "copies" else ["accuracy"] if tie else list(TEST_SET_MEASURES)
    truths = population_values(world, random)
    tallies = {name: Tally(truth=truths[name]) for name in names}
    rows = np.arange(world.rows)
    unit = {"": rows, "groups": rows // 5, "copies": np.where(rows % 5 < 3, rows - rows % 5, rows)}[tie]
    source = unit if tie == "copies" else rows
    design = Design("test_set", "a test set", 1, test_to_train=1, grouped=tie == "groups")

    def noise() -> Array:
        return np.asarray((random.normal(size=len(rows))[unit] + random.normal(size=len(rows))[source]) / 2**0.5)

    for trial in range(trials):
        truth, shared = (random.random(len(rows)) < world.positives).astype(np.int32)[unit], noise()
        cells = {
            key: fixed_model(truth, (shared + noise()) / 2**0.5, signal, world.positives)
            for key, signal in signals(world, trial).items()
        }
        units = np.concatenate([unit, unit + len(rows)]) if tie else None
        splits = Splits([Split(rows)], design, CLASSES, np.tile(truth, 2), units)
        evaluation = evaluate(splits, cells, PROBLEM, {name: MEASURES[name] for name in names}, seed=trial)
        for name, tally in tallies.items():
            tally.add_equal(compared(evaluation, name, "a", "b"))
            if "better" in cells:
                tally.add_unequal(compared(evaluation, name, "a", "better"))
        if tie:
            only_a, only_b = (evaluation.assessments[key].correct for key in "ab")
            rows_apart = np.subtract(only_a, only_b, dtype=float)[None]  # type: ignore[arg-type]
            tallies["accuracy"].rates["naive McNemar"].append(wilcoxon(rows_apart)[0].p[0] < ALPHA)
    return {f"One test set{tie and ' with '}{tie}, {MEASURES[name].label}": tally for name, tally in tallies.items()}


def on_datasets(classifiers: int, datasets: int, trials: int, random: np.random.Generator) -> dict[str, Tally]:
    """Data sets differ in difficulty and in noise, and scores are rounded, so that some tie."""
    tally, question = Tally(), Question(replace(ACCURACY, bounds=(-np.inf, np.inf)), ALPHA)

    def compare(table: Array, names: list[str]) -> Comparison:
        evaluations = {
            str(index): Evaluation(
                AS_GIVEN, {n: Assessment({"accuracy": Estimate(v)}, {}) for n, v in zip(names, row, strict=True)}
            )
            for index, row in enumerate(table.round(3).tolist())
        }
        return compare_across(evaluations, {}, question, {})

    names = [str(index) for index in range(classifiers)]
    for trial in range(trials):
        spread = random.uniform(0.003, 0.03, (datasets, 1))
        table = random.uniform(0.6, 0.9, (datasets, 1)) + spread * random.normal(size=(datasets, classifiers))
        tally.add_equal(compare(table, names))
        if trial % POWER_EVERY == 0:
            table[:, 0] += 0.02
            tally.add_unequal(compare(table, ["better", *names[1:]]))
    return {f"Across data sets, {classifiers} classifiers": tally}


def settings() -> Iterator[tuple[str, str, Callable[[int, np.random.Generator], dict[str, Tally]]]]:
    for name, world in product(VALIDATIONS, LEARNING):
        yield name, str(world), partial(on_splits, name, world)
    for tie, world in product(("", "groups", "copies"), FITTED):
        if not tie or world.signal == World.signal:
            yield f"test set {tie}", str(world), partial(on_test_set, tie, world)
    for classifiers, datasets in product((2, 5), (10, 30)):
        yield f"across {classifiers}", f"{datasets} data sets", partial(on_datasets, classifiers, datasets)


def span(summaries: list[dict[str, float]], key: str, decimals: int = 0) -> str:
    shares = [100 * summary[key] for summary in summaries if key in summary]
    ends = dict.fromkeys(f"{end(shares):.{decimals}f}" for end in (min, max) if shares)
    return "–".join(ends)


def print_tables(results: dict[str, list[dict[str, float]]]) -> None:
    print("| Design | Settings | False claims | Power | Estimate covered | Difference covered |\n" + "|---" * 6 + "|")
    for name, found in results.items():
        rest = " | ".join(span(found, key) for key in ("power", "estimate covered", "difference covered"))
        print(f"| {name} | {len(found)} | {span(found, 'false claims', 1)} | {rest} |")
    others = ("naive t", "naive Wilcoxon", "naive McNemar", "corrected_t", "f_5x2cv")
    print(f"\n| Design | {' | '.join(others)} |\n" + "|---" * (len(others) + 1) + "|")
    for name, found in results.items():
        if any(spans := [span(found, key) for key in others]):
            print(f"| {name} | {' | '.join(spans)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1500, help="for each setting")
    parser.add_argument("--only", default="", help="run the settings whose description holds this text")
    parser.add_argument("--every-setting", action="store_true", help="also print each setting's own rates")
    arguments = parser.parse_args()

    results = defaultdict(list)
    for design, setting, simulate in settings():
        if arguments.only in (description := f"{design}: {setting}"):
            for name, tally in simulate(
                arguments.trials, np.random.default_rng(zlib.crc32(description.encode()))
            ).items():
                results[name].append(summary := tally.summary())
                if arguments.every_setting:
                    print(f"{name}: {setting}:", ", ".join(f"{k} {v:.1%}" for k, v in summary.items()), flush=True)
    print_tables(results)


if __name__ == "__main__":
    main()
