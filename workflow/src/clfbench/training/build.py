"""Build the unfitted steps and estimator that a classifier's entry describes."""

import inspect
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

from numpy.random import Generator, RandomState
from sklearn.pipeline import Pipeline

from clfbench.errors import UserError, suggest
from clfbench.imports import load_object
from clfbench.privacy.settings import resolved, variable_of
from clfbench.study.classifiers import THREAD_PARAMS, ClassifierEntry, Step
from clfbench.training import aliases, boosters
from clfbench.training.class_codes import ClassCodes
from clfbench.training.components import components, has_params, is_scikit_learns, own_params
from clfbench.training.cores import runs_fits_in_parallel
from clfbench.training.searches import searched_params


@dataclass(frozen=True)
class Part:
    """One unfitted part of a pipeline: a preprocessing step or, in the last place, the estimator."""

    name: str
    estimator: Any
    tuned: str  # the candidate's values that shape it; between candidates, parts that agree in this are alike
    is_listed: bool = False  # under `preprocess`, and not in a Pipeline of the user's own


def build(
    entry: ClassifierEntry, candidate: Mapping[str, Any], seed: int = 0, codes: ClassCodes | None = None
) -> list[Part]:
    """The parts of a pipeline with this candidate's `tune` values, apart from those of `auto`.

    Without `codes`, params that name classes keep the user's labels.
    """
    assert entry.class_path is not None
    builder = _Builder(count(seed), entry.cores_per_fit, codes)
    parts, values = [], dict(candidate)
    for step in entry.preprocess:
        if isinstance(step, Step):
            factory = load_object(step.class_path)
            kind = factory if isinstance(factory, type) else type(builder.construct(step.class_path, step.params))
            prefix = f"{kind.__name__.lower()}__"
            own = {key.removeprefix(prefix): values.pop(key) for key in list(values) if key.startswith(prefix)}
            built = builder.finished(step.class_path, step.params, own)
            parts.append(Part(kind.__name__.lower(), built, repr(own), is_listed=True))
    estimator = builder.finished(entry.class_path, entry.params, values, parts)
    # A semi-supervised Pipeline stays whole, since its author meant every step to see the unlabelled rows.
    if isinstance(estimator, Pipeline) and is_scikit_learns(estimator) and not entry.is_semi_supervised:
        return [*parts, *_steps_of(estimator, values)]
    return [*parts, Part(type(estimator).__name__.lower(), estimator, repr(values))]


def _steps_of(pipeline: Pipeline, values: Mapping[str, Any]) -> Iterator[Part]:
    """Its steps join those of `preprocess`, so that early stopping, inner folds and tuning treat both alike."""
    names = [name for name, _ in pipeline.steps]
    for index, (name, step) in enumerate(pipeline.steps):
        later = tuple(f"{other}__" for other in names[index + 1 :])
        if step is not None and step != "passthrough":
            yield Part(name, step, repr({key: value for key, value in values.items() if not key.startswith(later)}))


@cache
def _signature(factory: Any) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(factory).parameters


def _defaults(factory: Any) -> dict[str, Any]:
    return {name: it.default for name, it in _signature(factory).items() if it.default is not it.empty}


def _takes(factory: Any, name: str) -> bool:
    return name in _signature(factory) or any(it.kind is it.VAR_KEYWORD for it in _signature(factory).values())


def _like(default: Any, value: Any) -> Any:
    """The value as a tuple where the default is one. YAML has no tuples, and some params insist on them."""
    return tuple(value) if isinstance(default, tuple) and isinstance(value, list) else value


@dataclass(frozen=True)
class _Builder:
    seeds: Iterator[int]
    cores: int
    codes: ClassCodes | None

    def finished(
        self, path: str, params: Mapping[str, Any], tuned: Mapping[str, Any], steps: Sequence[Part] = ()
    ) -> Any:
        """An estimator with its tuned values, seeds, cores and class codes. `steps` only help to suggest a name."""
        factory = load_object(path)
        direct = {key: tuned[key] for key in tuned if "__" not in key and callable(factory) and _takes(factory, key)}
        built = self.construct(path, {**params, **direct})
        for key in sorted(tuned.keys() - direct.keys()):  # an estimator is replaced before its params are set
            self._set_tuned(built, key, self._resolve(tuned[key]), steps)
        for_boosters = 1 if self.cores == 1 or runs_fits_in_parallel(built) else self.cores
        # One object can stand in several places, and its labels must be translated only once.
        for component, own in {id(found): (found, own) for found, own in components(built)}.values():
            changes = self._class_changes(type(component), own)
            if boosters.library_of(component):
                searched = {it.name for it in searched_params(built) if id(component) in map(id, it.owners)}
                changes |= boosters.settings(component, own, searched, next(self.seeds), for_boosters)
            else:
                changes |= self._seeds_and_cores(own)
            if changes:
                component.set_params(**changes)
        return built

    def construct(self, path: str, params: Mapping[str, Any]) -> Any:
        factory = load_object(path)
        if not callable(factory):
            raise UserError(f"{path} is not a class. Name an estimator inside it.")
        for name in params:
            if not _takes(factory, name):
                raise UserError(f"{path} has no param {name!r}. {suggest(str(name), _signature(factory))}")
        defaults = _defaults(factory)
        arguments = {name: _like(defaults.get(name), self._resolve(value)) for name, value in params.items()}
        built = _called(path, factory, arguments)
        aliases.refuse_two_names(boosters.library_of(built), arguments)  # later, a written default looks unwritten
        if has_params(built) or (not hasattr(built, "fit") and not hasattr(built, "fit_resample")):
            return built
        # It has no `set_params`, so the only way to change a param is to construct it again.
        own = defaults | arguments
        changes = self._class_changes(factory, own) | self._seeds_and_cores(own)
        return _called(path, factory, arguments | changes) if changes else built

    def _resolve(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            items = [self._resolve(item) for item in value]
            is_named_estimator = len(items) > 1 and isinstance(items[0], str) and hasattr(items[1], "fit")
            return tuple(items) if is_named_estimator or isinstance(value, tuple) else items
        if not isinstance(value, dict):
            return value
        if "class" in value:
            if others := sorted(map(str, value.keys() - {"class", "params"})):
                raise UserError(f"a nested estimator has the keys `class` and `params`; found {others[0]!r}.")
            return self.construct(value["class"], value.get("params") or {})
        if list(value) == ["import"]:
            found = load_object(value["import"])
            is_estimator = has_params(found) or (hasattr(found, "fit") and not isinstance(found, type))
            # Fits must share no estimator, nor a generator that each would move on.
            is_changed_by_fits = is_estimator or isinstance(found, list | tuple | dict | RandomState | Generator)
            return deepcopy(found) if is_changed_by_fits else found
        if variable_of(value):
            return resolved(value)
        return {key: self._resolve(item) for key, item in value.items()}

    def _set_tuned(self, built: Any, key: str, value: Any, steps: Sequence[Part]) -> None:
        known = built.get_params() if has_params(built) else _defaults(type(built))
        owner, _, name = key.rpartition("__")
        booster = known.get(owner) if owner else built
        is_boosters = boosters.library_of(booster) and _takes(type(booster), name)  # they list only some params
        if key not in known and not is_boosters:
            of_steps = [f"{step.name}__{param}" for step in steps for param in own_params(step.estimator)]
            raise UserError(f"tune: {type(built).__name__} has no param {key!r}. {suggest(key, [*known, *of_steps])}")
        if is_boosters:
            written = boosters.written_params(booster, own_params(booster))
            aliases.refuse_two_names(boosters.library_of(booster), written, [name])
        built.set_params(**{key: _like(known.get(key), value)})

    def _seeds_and_cores(self, params: Mapping[str, Any]) -> dict[str, Any]:
        changes: dict[str, Any] = {}
        for name, value in params.items():
            if name.endswith("random_state") and value is None:
                changes[name] = next(self.seeds)
            # -1 means all the fit's cores. Only a default can ask for more, since written numbers are reserved.
            elif name in THREAD_PARAMS and isinstance(value, int) and not 0 <= value <= self.cores:
                changes[name] = self.cores
        return changes

    def _class_changes(self, factory: Any, params: Mapping[str, Any]) -> dict[str, Any]:
        if self.codes is None:
            return {}
        translated = {
            name: self.codes.translate(name, value)
            for name, value in params.items()
            # A class's own default of 1 already means the positive class.
            if not (name.endswith("pos_label") and value == _defaults(factory).get(name) == 1)
        }
        if params.get("constant") is not None and params.get("strategy") == "constant":  # DummyClassifier
            translated["constant"] = self.codes.code("constant", params["constant"])
        return {name: value for name, value in translated.items() if value is not params[name]}


def _called(path: str, factory: Any, arguments: Mapping[str, Any]) -> Any:
    try:
        return factory(**arguments)
    except Exception as error:
        if isinstance(error, TypeError | ValueError):
            raise UserError(f"{path} refuses its params: {error}") from None
        raise UserError(f"{path} cannot be made, since it raises {type(error).__name__}: {error}") from None
