"""What is known of each post, worked out once however many folds and systems ask."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, islice, pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from cuespan.learn.imbalance import Floats
from cuespan.tasks.posts.affect import Affect
from cuespan.tasks.posts.features import Features, Posts
from cuespan.tasks.risk.users import User
from cuespan.timelines.timeline import MOMENT_LABELS, NO_CHANGE

# From texts to a row for each, which depends on that text alone.
Measure = Callable[[Sequence[str], Features], Sequence[NDArray[Any]]]

_TEXTS_AT_ONCE = 2000


@dataclass(frozen=True)
class Reader:
    features: Features
    _known: dict[Measure, dict[str, NDArray[Any]]] = field(default_factory=dict, repr=False)

    def measured(self, measure: Measure, texts: Sequence[str]) -> list[NDArray[Any]]:
        known = self._known.setdefault(measure, {})
        new = iter([text for text in dict.fromkeys(texts) if text not in known])
        while part := list(islice(new, _TEXTS_AT_ONCE)):
            known.update(zip(part, measure(part, self.features), strict=True))
        return [known[text] for text in texts]

    def forget(self) -> None:
        self._known.clear()
        self.features.forget()


@dataclass(frozen=True)
class Group:
    """Users with at least one post each. A post's label is its moment of change, if fed in."""

    users: Sequence[User]
    reader: Reader

    @cached_property
    def posts(self) -> Posts:
        return Posts([each for user in self.users for each in user.timelines], self.reader.features)

    @cached_property
    def sizes(self) -> list[int]:
        return [len(user.posts) for user in self.users]

    @cached_property
    def moments(self) -> NDArray[np.int64]:
        """Each post's place in ``MOMENT_LABELS``."""
        labels = (post.label or NO_CHANGE for user in self.users for post in user.posts)
        return np.array([MOMENT_LABELS.index(label) for label in labels])

    @cached_property
    def affect(self) -> Affect:
        found = self.reader.features.affect(self.posts.timelines)
        return Affect(np.vstack([each.rows for each in found]))

    def by_user(self, rows: Any) -> list[Any]:
        """A row per post, cut into each user's."""
        return [rows[start:end] for start, end in pairwise(accumulate(self.sizes, initial=0))]

    def measured(self, measure: Measure) -> list[list[NDArray[Any]]]:
        """Per user, a row per post."""
        return self.by_user(self.reader.measured(measure, self.posts.texts))

    def pooled(self, rows: Floats, pool: Callable[..., Floats]) -> Floats:
        """From a row per post to a row per user."""
        return np.array([pool(own, axis=0) for own in self.by_user(rows)], np.float64)

    def in_change(self) -> Self:
        """Only the posts in a Switch or an Escalation. A user with none keeps all their posts."""
        users = [
            user.keeping(own > 0) if own.any() else user
            for user, own in zip(self.users, self.by_user(self.moments), strict=True)
        ]
        return replace(self, users=users)
