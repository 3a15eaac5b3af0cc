"""The measures that a study can use, and the check of those that it names."""

from clfbench.errors import UserError
from clfbench.measures import MEASURES, Measure
from clfbench.measures.custom import own_measure
from clfbench.measures.names import measure_named
from clfbench.study.schema import Study


def measures_of(study: Study) -> dict[str, Measure]:
    return MEASURES | {name: own_measure(name, entry) for name, entry in study.measures.items()}


def resolve_measures(study: Study) -> Study:
    """The study with each measure under the name that tables use. A name that is not known is refused."""
    if taken := sorted(study.measures.keys() & MEASURES.keys()):
        raise UserError(f"measures: {taken[0]!r} is built in. Give yours another name.")
    measures = measures_of(study)
    metric = measure_named("metric", study.metric, measures)
    of_predictions = {name: measure for name, measure in measures.items() if measure.compute}
    for name, classifier in study.classifiers.items():
        measure_named(f"classifiers.{name}.search.metric", classifier.search.metric, of_predictions)
    if study.audit and metric.compute is None:
        raise UserError(f"audit: {metric.name} has no true value to compare with. Choose another `metric`.")
    return study.model_copy(update={"metric": metric.name})
