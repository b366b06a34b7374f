"""What every risk system offers. A fitted one is a part, so it is stored as plain data."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from cuespan.experiment.system import System
from cuespan.learn.classifiers import Examples, Rows
from cuespan.learn.imbalance import Classes, Floats, class_weights
from cuespan.learn.model_folder import Contents, ModelFolder
from cuespan.learn.parts import Part, restore, store
from cuespan.learn.schedule import Training
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.users import Cohort


@dataclass(frozen=True)
class TrainingSet:
    group: Group
    classes: Classes  # of the users; a level may have none
    levels: Sequence[str]
    has_moments: bool = False
    second: Cohort | None = None  # other users, with labels of another kind

    @property
    def level_count(self) -> int:
        return len(self.levels)

    def examples(
        self, rows: Rows, classes: Classes, training: Training, lengths: Sequence[int] = ()
    ) -> Examples:
        """Every level weighs the same in total."""
        return Examples(
            rows,
            lengths or [len(classes)],
            classes=classes,
            weights=class_weights(classes),
            checkpoint=training.encoder,
            schedule=training.schedule,
            progress=training.progress,
        )


class RiskSystem(Part, System[TrainingSet, Group, Floats]):
    takes_second_set: ClassVar[bool] = False
    built_on_moments: ClassVar[bool] = False  # whether it takes them unless told otherwise
    reads_moments: ClassVar[bool] = True  # False if it needs them only in training
    reads_posts: ClassVar[bool] = True
    keeps_to_changes: ClassVar[bool] = False

    @property
    def keeps_posts(self) -> bool:
        """Whether it stores a vector for each training post."""
        return any(part.keeps_examples for part in self.walk())

    @classmethod
    def focus(cls, group: Group) -> Group:
        """The posts that it reads."""
        return group.in_change() if cls.keeps_to_changes else group

    @abstractmethod
    def predict(self, group: Group, /) -> Floats:
        """Probabilities, user by level. A user's row depends on no other user."""

    def contents(self) -> Contents:
        outline, files = store(self)
        return files, {"parts": outline}

    @classmethod
    def load(cls, folder: ModelFolder) -> Self:
        return restore(folder.manifest.settings.get("parts"), folder, cls)

    def preferences(self, probabilities: Floats) -> Floats:
        """The largest in a row is the user's label."""
        return probabilities
