"""What every risk system offers. A fitted one is a part, so it is stored as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from cuespan.errors import CuespanError, require_extra
from cuespan.learn.classifiers import Examples, Rows
from cuespan.learn.imbalance import Classes, Floats, class_weights
from cuespan.learn.parts import Part
from cuespan.tasks.moments.systems.base import Training
from cuespan.tasks.risk.reading import Group
from cuespan.tasks.risk.users import Cohort

TORCH = ("torch", "onnx")


@dataclass(frozen=True)
class TrainingSet:
    group: Group
    classes: Classes  # of the users; a level may have none
    level_count: int
    training: Training
    has_moments: bool = False
    second: Cohort | None = None  # other users, with labels of another kind

    def examples(self, rows: Rows, classes: Classes, lengths: Sequence[int] = ()) -> Examples:
        """Every level weighs the same in total."""
        return Examples(
            rows,
            lengths or [len(classes)],
            classes=classes,
            weights=class_weights(classes),
            checkpoint=self.training.encoder,
            schedule=self.training.schedule,
            progress=self.training.progress,
        )


class RiskSystem(Part):
    name: ClassVar[str]
    summary: ClassVar[str]
    needs: ClassVar[Sequence[str]] = ()  # modules of the [train] extra, for fitting only
    fine_tunes: ClassVar[bool] = False
    uses_vectors: ClassVar[bool] = False
    takes_second_set: ClassVar[bool] = False
    is_calibrated: ClassVar[bool] = False
    built_on_moments: ClassVar[bool] = False  # whether it takes them unless told otherwise
    reads_moments: ClassVar[bool] = True  # False if it needs them only in training
    reads_posts: ClassVar[bool] = True
    keeps_to_changes: ClassVar[bool] = False

    @classmethod
    def focus(cls, group: Group) -> Group:
        """The posts that it reads."""
        return group.in_change() if cls.keeps_to_changes else group

    @classmethod
    def check(cls, training: Training) -> None:
        """Refuses at once what ``fit`` could not finish."""
        if cls.fine_tunes and training.encoder is None:
            raise CuespanError(
                f"the system '{cls.name}' fine-tunes a pretrained model; name a hub model or a "
                "folder, such as --encoder FacebookAI/roberta-base"
            )
        require_extra("train", f"training the system '{cls.name}'", *cls.needs)

    @classmethod
    def fit(cls, data: TrainingSet) -> Self:
        raise NotImplementedError

    def probabilities(self, group: Group) -> Floats:
        """User by level. A user's row depends on no other user."""
        raise NotImplementedError

    def preferences(self, probabilities: Floats) -> Floats:
        """The largest in a row is the user's label."""
        return probabilities
