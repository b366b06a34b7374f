"""Training, benchmarking and loading models, for any task."""

import operator
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from pkgutil import resolve_name
from typing import Any, Literal

from cuespan.errors import CuespanError, ModelError, PathLike
from cuespan.experiment.model import Model
from cuespan.experiment.report import Report
from cuespan.experiment.run import Experiment
from cuespan.experiment.task import Task
from cuespan.files.tables import listed_unquoted
from cuespan.learn.model_folder import open_model
from cuespan.learn.schedule import Progress, Schedule, Training, silent

TaskName = Literal["descriptions", "moments", "risk", "quality"]

_TASKS = {
    "descriptions": "cuespan.tasks.descriptions.task:DescriptionsTask",
    "moments": "cuespan.tasks.moments.task:MomentsTask",
    "risk": "cuespan.tasks.risk.task:RiskTask",
    "quality": "cuespan.corpus.filter_training:RatedCorpus",
}
_MODELS = {
    "papers": "cuespan.tasks.descriptions.extract:Extractor",
    "mood": "cuespan.tasks.moments.detect:Detector",
    "risk": "cuespan.tasks.risk.model:RiskModel",
    "filter": "cuespan.tasks.quality.model:QualityModel",
}
_ONLY_BENCHMARKED = {"vectors", "online", "split", "grid"}


def train(
    task: TaskName, data: Any, *, system: Any = "default", seed: int = 0, **options: Any
) -> Model:
    """Fit a system on all of ``data`` but its own test part, if it has one.

    ``data`` is a path, a pandas or Polars frame, a list of dicts, or what a reader returned.
    ``system`` is a name, an object with ``fit`` and ``predict``, or a scikit-learn estimator.
    ``options`` are those of the task's command, such as ``labels``, ``encoder`` or ``columns``.
    """
    if unfit := options.keys() & _ONLY_BENCHMARKED:
        raise TypeError(f"'{min(unfit)}' is an option of benchmark, not of train")
    given = {**options, "seed": seed}
    return experiment(task, listed_unquoted(data), system, None, silent, given).train()


def benchmark(
    task: TaskName,
    data: Any,
    *,
    systems: Any = ("default",),
    folds: int | None = None,
    seed: int = 0,
    seeds: Iterable[int] = (),
    **options: Any,
) -> Report:
    """Train and score systems with no person or paper on both sides, each against the first.

    ``systems`` is a list, or a dict from names to systems. Each is as for ``train``, or is
    "shipped" or a ``Model``, which is tested as it is. ``seeds`` repeats the whole for each.
    """
    repeats = [operator.index(each) for each in seeds] or [seed]
    if seed and repeats != [seed]:
        raise TypeError("give seed or seeds, not both")
    given = {**options, "seed": repeats[0]}
    return experiment(task, listed_unquoted(data), systems, folds, silent, given).benchmark(repeats)


def load_model(path: PathLike) -> Model:
    """The model in a folder that ``Model.save`` or a ``train`` command wrote."""
    folder = open_model(path, None)
    if (kind := folder.manifest.kind) not in _MODELS:
        raise ModelError(folder.path, f"holds a model of kind '{kind}', which serves no task")
    model: Model = resolve_name(_MODELS[kind]).from_folder(folder)
    return model


def experiment(
    task: str,
    data: Any,
    systems: Any,
    folds: int | None,
    progress: Progress,
    options: Mapping[str, Any],
    *,
    is_stored: bool = False,
) -> Experiment:
    """``options`` are those of training, and the task's own."""
    if task not in _TASKS:
        raise CuespanError(f"there is no task '{task}'; use {', '.join(_TASKS)}")
    kind: type[Task[Any, Any]] = resolve_name(_TASKS[task])
    own = {f.metadata.get("option", f.name): f.name for f in fields(kind) if f.init}
    scheduled = [f.name for f in fields(Schedule)]
    if unknown := options.keys() - {*own, *scheduled, "encoder"}:
        known = ", ".join(sorted({*own, *scheduled, "encoder"}))
        raise TypeError(f"the task {task} has no option '{min(unknown)}'; it takes {known}")
    schedule = Schedule(**{name: options[name] for name in scheduled if name in options})
    encoder = options.get("encoder")
    training = Training(None if encoder is None else os.fspath(encoder), schedule, progress)
    made = kind(**{own[name]: value for name, value in options.items() if name in own})
    return Experiment(made, data, systems, training, folds, is_stored=is_stored)
