"""From the systems that a user names to entries, checked before anything is read or trained."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from cuespan.errors import CuespanError, require_extra
from cuespan.experiment.model import Model
from cuespan.experiment.own import Own
from cuespan.experiment.registry import SHIPPED_SYSTEM
from cuespan.experiment.task import Entry, Task
from cuespan.learn.schedule import Schedule, Training


def entries_of(task: Task[Any, Any], systems: Any) -> list[Entry]:
    """``systems`` is one system, a list of them, or a mapping from names to them."""
    if isinstance(systems, Mapping):
        entries = [_entry(task, system, str(name)) for name, system in systems.items()]
    else:
        is_one = isinstance(systems, str) or hasattr(systems, "fit")
        given = [systems] if is_one or not isinstance(systems, Iterable) else list(systems)
        distinct = {each if isinstance(each, str) else id(each): each for each in given}
        entries = [_entry(task, system, None) for system in distinct.values()]
    names = [entry.name for entry in entries]
    if not names:
        raise CuespanError("name at least one system")
    if doubled := [name for name in names if names.count(name) > 1]:
        raise CuespanError(
            f"two systems are called {doubled[0]}; give the systems as a dict of names to systems"
        )
    return entries


def _entry(task: Task[Any, Any], system: Any, name: str | None) -> Entry:
    if isinstance(system, str) and ":" not in system:
        if system == SHIPPED_SYSTEM:
            return _entry(task, task.shipped(), name or system)
        if system not in task.systems:
            known = ", ".join(task.systems)
            raise CuespanError(f"there is no system '{system}'; use {known} or MODULE:CLASS")
        return Entry(name or system, task.systems[system])
    if isinstance(system, Model):
        task.model.given(system)
        return Entry(name or f"trained {system.system.name}", type(system.system), fixed=system)
    own = Own.of(system, name)
    return Entry(own.name, task.own_system.for_own(own))


def check_choices(task: Task[Any, Any], entries: Sequence[Entry], training: Training) -> None:
    """An option that no system would obey is refused, not ignored."""
    kinds = [entry.kind for entry in entries if entry.fixed is None]
    names = ", ".join(entry.name for entry in entries)
    is_scheduled = training.schedule != Schedule(seed=training.seed)
    if is_scheduled and training.encoder is None:
        raise CuespanError("--epochs, --batch-size and --learning-rate apply only with --encoder")
    if not any(kind.can_fine_tune for kind in kinds):
        if is_scheduled:
            options = "--epochs, --batch-size and --learning-rate"
            raise CuespanError(f"{options} apply only to {_those(task, 'can_fine_tune')}")
        if training.encoder is not None and not any(kind.uses_vectors for kind in kinds):
            users = _those(task, "can_fine_tune", "uses_vectors")
            raise CuespanError(f"--encoder is not used by {names}; it applies only to {users}")
        if training.encoder is not None and task.vectors is not None:
            raise CuespanError("give --encoder or --vectors, not both")
    if task.vectors is not None and not any(kind.takes_own_vectors for kind in kinds):
        users = _those(task, "takes_own_vectors")
        raise CuespanError(f"--vectors is not used by {names}; it suits estimators, and {users}")
    for kind in kinds:
        if kind.must_fine_tune and training.encoder is None:
            raise CuespanError(
                f"the system '{kind.name}' fine-tunes a pretrained model; name a hub model or a "
                "folder, such as --encoder FacebookAI/roberta-base"
            )
        require_extra("train", f"training the system '{kind.name}'", *kind.needs)
    task.check_entries(entries)


def _those(task: Task[Any, Any], *traits: str) -> str:
    names = [n for n in task.systems if any(getattr(task.systems[n], trait) for trait in traits)]
    return (
        f"the system{'s' * bool(names[1:])} {', '.join(names)}" if names else "no built-in system"
    )
