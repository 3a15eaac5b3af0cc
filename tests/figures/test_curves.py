"""Curves against scikit-learn and against known points."""

import numpy as np
import pytest
from sklearn import calibration, metrics

from clfbench.evaluation.curves import calibration_curve, convex_hull, precision_recall_curve, roc_curve
from clfbench.measures.ranking import Ranking, dense_ranks
from figures.drawing import draw, given_subject, subject_of
from figures.geometry import words


def ranking_of(truth, scores, split=None):
    split = np.zeros(len(truth), int) if split is None else split
    return Ranking.of(split, dense_ranks(np.asarray(scores)), np.asarray(truth), 1, split.max() + 1, 2)


def tied_sample(seed, rows=60):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.arange(rows) % 3 == 0).astype(int)
    return truth, np.round(random.normal(truth), seed % 3)


@pytest.mark.parametrize("seed", range(9))
def test_one_split_gives_scikit_learns_curves(seed):
    truth, scores = tied_sample(seed)
    places = np.random.default_rng(0).random(200)
    roc, (x, y, _) = roc_curve(ranking_of(truth, scores)), metrics.roc_curve(truth, scores)
    assert np.interp(places, roc.x, roc.y) == pytest.approx(np.interp(places, x, y))
    assert (roc.x[0], roc.y[0], roc.x[-1], roc.y[-1]) == (0, 0, 1, 1)

    steps, (precision, recall, _) = (
        precision_recall_curve(ranking_of(truth, scores)),
        metrics.precision_recall_curve(truth, scores),
    )
    expected = precision[::-1][np.searchsorted(recall[::-1], places)]
    assert np.interp(places, steps.x, steps.y) == pytest.approx(expected)
    assert not (np.diff(steps.x) * np.diff(steps.y)).any()


@pytest.mark.parametrize(("rows", "tolerance"), [(45, 1e-12), (6000, 2e-3)])
@pytest.mark.parametrize(
    ("curve_of", "area_of"),
    [(roc_curve, metrics.roc_auc_score), (precision_recall_curve, metrics.average_precision_score)],
)
def test_splits_are_averaged_and_never_pooled(curve_of, area_of, rows, tolerance):
    parts = [tied_sample(3 * index + 2, rows + index) for index in range(4)]
    parts.insert(2, (np.zeros(5, int), np.arange(5.0)))  # no positive, so no curve
    truth, scores = np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
    split = np.repeat(np.arange(5), [len(part[0]) for part in parts])
    curve = curve_of(ranking_of(truth, scores + 100 * split, split))
    expected = np.mean([area_of(*part) for part in parts if part[0].any()])
    assert curve.area == pytest.approx(expected)
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(expected, abs=tolerance)
    assert len(curve.x) <= 402


def test_tied_scores_match_the_points_of_proc():
    """The expected values were computed with scikit-learn 1.9.1 and pROC 1.19.1."""
    negatives, positives = [2, 2, 7, 1, 2, 4, 2, 4, 0, 0], [0, 0, 1, 0, 2, 4, 3, 1, 3, 2]
    ranking = ranking_of([0] * 24 + [1] * 16, np.repeat(np.tile(np.arange(10), 2), negatives + positives))
    curve = roc_curve(ranking)
    assert curve.x * 24 == pytest.approx([0, 0, 4, 6, 10, 12, 13, 20, 24])
    assert curve.y == pytest.approx([0, 0.3125, 0.375, 0.5625, 0.8125, 0.9375, 0.9375, 1, 1])
    assert curve.area == pytest.approx(0.7721354166666666)
    steps = precision_recall_curve(ranking)
    assert np.trapezoid(steps.y, steps.x) == pytest.approx(0.7010265700483091)


def test_spread_is_the_standard_deviation_between_splits():
    curve = roc_curve(ranking_of([1, 0, 1, 0], [0.9, 0.1, 0.1, 0.9], np.array([0, 0, 1, 1])))
    assert np.interp(0.5, curve.x, curve.y) == 0.5
    assert np.interp(0.5, curve.x, curve.spread) == pytest.approx(np.std([0, 1], ddof=1))


def test_equal_scores_give_a_level_precision_and_a_diagonal_roc():
    ranking = ranking_of([1] + [0] * 9, [0.5] * 10)
    assert precision_recall_curve(ranking).y.tolist() == [0.1, 0.1]
    assert (roc_curve(ranking).x.tolist(), roc_curve(ranking).y.tolist()) == ([0, 1], [0, 1])


def test_the_curve_is_that_of_the_positive_class_and_of_the_scores():
    subject = given_subject([0, 0, 1, 1], positive=0, a=([0, 0, 0, 1], [0.1, 0.2, 0.3, 0.9]))
    drawn = draw("roc", subject)
    assert [row[1:4] for row in drawn.rows] == [("c0", 0, 0), ("c0", 0, 1), ("c0", 1, 1)]
    assert "a (AUC 1.000)" in words(drawn.figure)


def test_roc_space():
    def answers(tp, fp):
        return np.repeat([1, 0, 1, 0], [tp, 50 - tp, fp, 50 - fp]), None

    subject = given_subject([1] * 50 + [0] * 50, a=answers(32, 14), b=answers(12, 44))
    drawn = draw("roc_space", subject)
    assert drawn.rows == [("a", 0.28, 0.64, True), ("b", 0.88, 0.24, False)]
    lines = [line.get_xydata().tolist() for line in drawn.figure.axes[0].lines]
    assert [[0, 0], [0.28, 0.64], [1, 1]] in lines


@pytest.mark.parametrize("name", ["roc", "precision_recall"])
def test_curves_are_their_table_and_only_operating_points_have_markers(name):
    drawn = draw(name, subject_of("abcd"))
    lines = {line.get_label()[0]: line for line in drawn.figure.axes[0].lines}
    assert [lines[classifier].get_marker() != "None" for classifier in "abcd"] == [False, False, False, True]
    for classifier in "abcd":
        table = np.array([row[2:4] for row in drawn.rows if row[0] == classifier])
        assert lines[classifier].get_xydata() == pytest.approx(table, abs=1e-6)


def test_hull_leaves_out_points_that_a_mix_beats():
    points = [(0, 0.3), (0.2, 0.8), (0.1, 0.5), (0.5, 1), (0.7, 1)]
    assert convex_hull(points) == [(0, 0), (0, 0.3), (0.2, 0.8), (0.5, 1), (1, 1)]


def test_each_point_of_a_calibration_curve_is_scikit_learns_for_its_rows():
    random = np.random.default_rng(0)
    probability = random.beta(2, 5, 300).round(2)
    happened = random.random(300) < probability
    curve = calibration_curve(probability, happened, 10)
    groups = np.split(np.argsort(probability), np.cumsum(curve.rows)[:-1])
    expected = [calibration.calibration_curve(happened[rows], probability[rows], n_bins=1) for rows in groups]
    assert np.column_stack([curve.observed, curve.predicted]) == pytest.approx(np.array(expected)[..., 0])


def test_a_calibration_curve_is_informative_where_the_event_is_rare_or_the_classifier_sure():
    random = np.random.default_rng(0)
    rare = 1 / (1 + np.exp(-random.normal(-3.6, 1.3, 2000)))
    curve = calibration_curve(rare, random.random(2000) < rare, 10)
    assert len(curve.rows) == 10
    assert curve.rows.max() <= 0.2 * 2000
    sure = 1 / (1 + np.exp(-random.normal(0, 12, 2000)))
    curve = calibration_curve(sure, random.random(2000) < sure, 10)
    assert np.sum((curve.predicted > 0.05) & (curve.predicted < 0.95)) >= 4


@pytest.mark.parametrize("count", [3, 40])
def test_class_pairs_match_scikit_learn(count):
    classes = [str(index) for index in range(count)]
    subject = subject_of("a", classes, "test_set", rows=30 * count)
    test = subject.cells["a"].test
    truth = subject.splits.labels[test.row]
    for _, a, b, area in draw("class_pairs", subject).rows[::7]:
        rows = np.isin(truth, [int(a), int(b)])
        each_way = [metrics.roc_auc_score(truth[rows] == int(c), test.scores[rows, int(c)]) for c in (a, b)]
        assert area == pytest.approx(np.mean(each_way))
