"""The leaderboard, and the training times beside it."""

from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean, rankdata
from sklearn.linear_model import LogisticRegression

import clfbench
from clfbench.comparison.leaderboard import leaderboard_of
from clfbench.errors import UserError
from clfbench.verdicts.leaderboard import leaderboard_explained
from comparison.asking import across

PERCENT = {
    "a": [90, 83, 81, 83, 85, 84, 83, 83, 87, 76, 85, 84],
    "b": [75, 82, 93, 81, 82, 88, 85, 86, 85, 86, 85, 83],
    "c": [82, 75, 82, 78, 84, 83, 87, 78, 81, 78, 80, 85],
    "d": [78, 79, 79, 79, 79, 78, 79, 79, 82, 75, 77, 82],
}
SCORES = pd.DataFrame(PERCENT).rename(index="d{}".format).rename_axis("dataset") / 100
WITH_A_LOSER = pd.DataFrame({"a": [90, 80, 70, 85], "b": [88, 81, 69, 85], "c": [50, 50, 50, 50]}) / 100


@pytest.mark.parametrize(("scores", "metric"), [(SCORES, "accuracy"), (1 - SCORES, "error_rate")])
def test_the_values_of_tabarena(scores, metric):
    """From `BenchmarkEvaluator().leaderboard` of bencheval 0.1.0, with 4,000 resamples."""
    table = clfbench.compare(scores, metric=metric).table("leaderboard")
    assert table.iloc[0, :3].tolist() == ["given", metric, "a"]
    assert table.mean_rank.tolist() == pytest.approx([1.791667, 1.958333, 2.666667, 3.583333], abs=1e-6)
    assert table.win_rate.tolist() == pytest.approx([0.736111, 0.680556, 0.444444, 0.138889], abs=1e-6)
    assert table.elo.tolist() == pytest.approx([1156.776, 1119.952, 971.250, 752.022], abs=0.001)
    assert (table.elo - table.elo_low).tolist() == pytest.approx([86.2, 121.7, 173.1, 134.0], rel=0.12)
    assert (table.elo_high - table.elo).tolist() == pytest.approx([141.2, 150.2, 151.4, 66.6], rel=0.12)


def test_a_classifier_that_never_wins_gets_tabarenas_rating_and_a_warning():
    comparison = across(WITH_A_LOSER)
    ratings = [rating.elo.value for rating in comparison.leaderboard.ratings.values()]
    assert ratings == pytest.approx([1928.857, 1840.118, -768.975], abs=0.01)  # bencheval 0.1.0
    assert "Here some classifiers never win" in leaderboard_explained(comparison)
    assert "never win" not in leaderboard_explained(across(SCORES.reset_index(drop=True)))


@pytest.mark.parametrize("seed", range(12))
def test_elo_is_a_logistic_regression_on_the_games(seed):
    random = np.random.default_rng(seed)
    count, datasets = random.integers(2, 15), random.integers(2, 9)
    ranks = rankdata(
        (random.normal(size=(count, datasets)) + seed / 3 * random.normal(size=(count, 1))).round(), axis=0
    )
    a, b = np.array(list(permutations(range(count), 2))).T
    wins = ((ranks[a] < ranks[b]) + (ranks[a] == ranks[b]) / 2).sum(axis=1)
    games = np.log(10) * (np.eye(count)[a] - np.eye(count)[b])
    model = LogisticRegression(C=1e6, fit_intercept=False, solver="newton-cholesky", tol=1e-14, max_iter=500)
    model.fit(np.vstack([games, -games]), np.repeat([1, 0], len(a)), np.tile(wins, 2) / 2)
    found = leaderboard_of(list(range(count)), ranks).ratings.values()
    assert [rating.elo.value for rating in found] == pytest.approx(1000 + 400 * model.coef_[0], abs=0.5)
    assert all(rating.elo.low <= rating.elo.value <= rating.elo.high for rating in found)


def timed(name="fit_time"):
    long = SCORES.reset_index().melt("dataset", var_name="classifier", value_name="accuracy")
    return long.assign(**{name: np.random.default_rng(0).lognormal(size=len(long))})


@pytest.mark.parametrize(
    ("table", "columns"),
    [
        (timed(), None),
        (timed("clock"), {"time": "clock"}),
        (timed("fit_seconds").melt(["dataset", "classifier"], var_name="metric"), None),
    ],
)
def test_a_table_of_scores_can_bring_its_times(table, columns):
    results = clfbench.compare(table, metric="accuracy", columns=columns)
    assert results.headline.seconds == pytest.approx(timed().groupby("classifier").fit_time.agg(gmean).to_dict())
    assert results.table("leaderboard").equals(clfbench.compare(SCORES, metric="accuracy").table("leaderboard"))


def test_times_are_compared_on_the_same_data_sets():
    table = timed()
    table.loc[(table.classifier == "d") | ((table.classifier == "a") & (table.dataset == "d0")), "fit_time"] = np.nan
    expected = table.query("classifier != 'd' and dataset != 'd0'").groupby("classifier").fit_time.agg(gmean)
    assert clfbench.compare(table, metric="accuracy").headline.seconds == pytest.approx(expected.to_dict())


def test_the_times_of_folds_are_averaged():
    table = timed().rename(columns={"dataset": "fold"})
    results = clfbench.compare(table, metric="accuracy", rows="folds", folds=12)
    assert results.headline.seconds == pytest.approx(table.groupby("classifier").fit_time.mean().to_dict())


def test_a_time_must_be_seconds():
    with pytest.raises(UserError, match="row 1 of the score table is '2 min'"):
        clfbench.compare(timed().assign(fit_time="2 min"), metric="accuracy")
    with pytest.raises(UserError, match="needs a long table"):
        clfbench.compare(SCORES, columns={"time": "d"})


def test_compare_writes_everything_across_data_sets_and_reads_it_back(tmp_path):
    results = clfbench.compare(timed(), tmp_path, metric="accuracy")
    figures = tmp_path / "figures/across_datasets/given"
    assert pd.read_csv(figures / "scatter.csv").estimate_b.tolist() == SCORES.b.tolist()
    assert pd.read_csv(figures / "pareto.csv").mean_rank.tolist() == pytest.approx(
        SCORES.rank(axis=1, ascending=False).mean().tolist()
    )
    assert (figures / "leaderboard.pdf").exists()
    assert {"quade", "aligned_ranks"} <= set(pd.read_csv(tmp_path / "tables/tests.csv").test)
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in html for words in ("Quade test", "aligned-ranks test", "Elo"))
    assert clfbench.load(tmp_path).headline.seconds == pytest.approx(results.headline.seconds)
