"""A researcher's own system: an object with ``fit`` and ``predict``, or a scikit-learn one."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from runpy import run_path
from sysconfig import get_path
from typing import Any, ClassVar, Self

import numpy as np

from cuespan.errors import CuespanError
from cuespan.learn.imbalance import Floats
from cuespan.learn.model_folder import Contents, ModelFolder

_LIBRARIES = (str(Path(__file__).parents[1]), *map(get_path, ("stdlib", "purelib")), "<")


@dataclass(frozen=True)
class Own:
    name: str
    make: Callable[[], Any]  # a fresh one, so that no fold learns from another
    is_estimator: bool  # whether it takes rows of features, as in ``fit(X, y)``

    @classmethod
    def of(cls, given: Any, name: str | None = None) -> Self:
        """From ``MODULE:CLASS``, a class, a function that makes a system, or an unfitted one."""
        if isinstance(given, str):
            name, given = name or given, _imported(given)
        name = name or getattr(given, "__name__", type(given).__name__)
        is_maker = inspect.isclass(given) or (callable(given) and not hasattr(given, "fit"))
        with _blaming(name, "be made" if is_maker else "be copied"):
            sample = (make := given if is_maker else lambda: deepcopy(given))()
        if not all(callable(getattr(sample, method, None)) for method in ("fit", "predict")):
            raise CuespanError(f"the system {name} needs the methods fit and predict")
        parameters = inspect.signature(sample.fit).parameters
        return cls(name, make, is_estimator="y" in parameters or "Y" in parameters)

    def fitted(self, seed: int, *data: Any) -> Any:
        with _blaming(self.name, "fit"):
            made = self.make()
            if self.is_estimator and hasattr(made, "get_params"):
                unset = (name for name, value in made.get_params().items() if value is None)
                made.set_params(**{n: seed for n in unset if n.split("__")[-1] == "random_state"})
            takes_seed = "seed" in inspect.signature(made.fit).parameters
            made.fit(*data, **({"seed": seed} if takes_seed else {}))
        return made


class OwnSystem:
    """Mixed into a task's system. ``for_own`` makes a subclass for each system of the user's."""

    own: ClassVar[Own]
    estimators_use_vectors: ClassVar[bool] = True

    def __init__(self, fitted: Any, labels: Sequence[str] = ()) -> None:
        self.fitted = fitted
        self.labels: Sequence[str] = tuple(labels)

    @classmethod
    def for_own(cls, own: Own) -> Any:
        has_vectors = own.is_estimator and cls.estimators_use_vectors
        on_vectors = dict.fromkeys(("uses_vectors", "takes_own_vectors"), has_vectors)
        traits = {"own": own, "name": own.name, "summary": "A system of your own.", **on_vectors}
        return type(cls.__name__, (cls,), traits)

    def contents(self) -> Contents:
        raise not_storable(self.own.name)

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        raise not_storable(cls.own.name)

    def ask(self, given: Any) -> Any:
        with _blaming(self.own.name, "predict"):
            said = self.fitted.predict(given)
            return list(said) if isinstance(said, Iterator) else said

    def counted(self, said: Any, count: int, what: str) -> list[Any]:
        """``what`` is such as "a label for each post of t1"."""
        is_list = isinstance(said, Iterable) and not isinstance(said, str | Mapping | Set)
        with _blaming(self.own.name, "predict"):  # A generator runs only now.
            found = list(said) if is_list else []
        if len(found) != count or not is_list:
            gave = f"{len(found):,}" if is_list else f"a {type(said).__name__}"
            raise CuespanError(
                f"the system {self.own.name} must predict {what}: {count:,} wanted, {gave} given"
            )
        return found

    def one_hot(self, said: Iterable[Any], key: Callable[[str], str | None] = str) -> Floats:
        """``key`` is equal for all spellings of a label. One that is unknown could be a post."""
        places = {key(label): place for place, label in enumerate(self.labels)}
        # "None" is a spelling of no change and of no risk, but None is a missing answer.
        found = [-1 if label is None else places.get(key(str(label)), -1) for label in said]
        if -1 in found:
            cause = f"gives no label, or one other than {', '.join(self.labels)}"
            raise CuespanError(f"the system {self.own.name} {cause}")
        return np.eye(len(self.labels))[found]

    def estimated(self, rows: Any) -> Floats:
        """An estimator's probabilities. Where they lack, or contradict its label, that gets 1."""
        shares = self.one_hot(self.counted(self.ask(rows), len(rows), "a label for each row"))
        if hasattr(self.fitted, "predict_proba") and hasattr(self.fitted, "classes_"):
            with _blaming(self.own.name, "predict"):
                stated = self.fitted.predict_proba(rows) @ self.one_hot(self.fitted.classes_)
            agrees = stated.argmax(axis=1) == shares.argmax(axis=1)
            shares[agrees] = stated[agrees]
        return shares


def not_storable(name: str) -> CuespanError:
    return CuespanError(
        f"the system {name} is your own code, which a model folder cannot hold; "
        "benchmark it, or train it with cuespan.train and keep it in memory"
    )


def _imported(name: str) -> Any:
    """The module is a file, is in the current folder, or is installed."""
    module, _, attribute = name.rpartition(":")
    is_file = module.endswith(".py")
    if is_file and not Path(module).is_file():
        raise CuespanError(f"the system {name} cannot be found: there is no such file")
    if (folder := str(Path(module).parent.absolute() if is_file else Path.cwd())) not in sys.path:
        sys.path.append(folder)
    with _blaming(name, "be imported"):
        try:
            return run_path(module)[attribute] if is_file else resolve_name(name)
        except ModuleNotFoundError as error:
            cause = f"there is no module {error.name}"
        except (AttributeError, KeyError) as error:
            if attribute not in (getattr(error, "name", None), *error.args):
                raise
            cause = f"{module} has no {attribute}"
    raise CuespanError(f"the system {name} cannot be found: {cause}")


@contextmanager
def _blaming(name: str, step: str) -> Iterator[None]:
    """The error's own text could quote a post. In Python it is there, as the cause."""
    try:
        yield
    except (CuespanError, MemoryError):
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)] or frames
        place = f"{Path(own[-1].filename).name}, line {own[-1].lineno}"
        cause = f"could not {step}: {type(error).__name__} ({place})"
        raise CuespanError(f"the system {name} {cause}") from error
