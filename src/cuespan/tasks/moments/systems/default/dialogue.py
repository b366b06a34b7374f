"""The default for turns of several speakers, or for posts among unlabelled context.

A short turn means little without the one that it answers, and a speaker's stance lasts across
the other's turns. So several first stages each read the turn in their own way, and the second
also sees what the same speaker said before.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from zlib import crc32

import numpy as np
from scipy import sparse

from cuespan.learn.classifiers import Classifier, Items, Rows
from cuespan.learn.schedule import Training
from cuespan.tasks.moments.systems.default.monologue import context_rows, post_rows
from cuespan.tasks.moments.systems.default.stacking import LEAST_SHARE, InContext, Stack, Stages
from cuespan.tasks.posts.affect import Floats
from cuespan.tasks.posts.features import Posts
from cuespan.tasks.posts.history import baseline
from cuespan.tasks.posts.parts import Ngrams, Sentences
from cuespan.timelines.timeline import Post

_VIEW_CS, _CONTEXT_CS = (1.0, 4.0), (0.003, 0.03)
_MEMORIES = (0.0, 0.6, 0.9, 0.98)  # from the speaker's last turn to nearly all of them
_SHORT = 5  # words at which a turn is half as short as can be
_MOST_ROLES = 8


@dataclass(frozen=True, eq=False)
class DialogueStages(Stages, kind="dialogue-stages"):
    roles: tuple[int, ...]  # hashes of the speakers who recur across users, such as "therapist"
    ngrams: Ngrams
    views: tuple[Classifier, ...]
    offline: InContext
    online: InContext

    @classmethod
    def fit(cls, posts: Posts, stack: Stack) -> Self:
        pairs = {(t.user_id, _role(post)) for t in posts.timelines for post in t.posts}
        counts = Counter(sorted(role for _, role in pairs))
        roles = tuple(role for role, users in counts.most_common(_MOST_ROLES) if users > 1)
        ngrams = Ngrams().fit(posts, Training())
        views, verdicts = zip(
            *(stack.fit_best(rows, _VIEW_CS) for rows in _views(posts, ngrams, roles)), strict=True
        )
        offline, online = (
            stack.in_context(_turn_rows(posts, verdicts, roles, online), _CONTEXT_CS)
            for online in (False, True)
        )
        return cls(roles, ngrams, views, offline, online)

    def probabilities(self, posts: Posts, online: bool) -> Floats:
        rows = _views(posts, self.ngrams, self.roles)
        verdicts = [
            view.probabilities(Items(own, posts.lengths))
            for view, own in zip(self.views, rows, strict=True)
        ]
        stage = self.online if online else self.offline
        return stage.probabilities(_turn_rows(posts, verdicts, self.roles, online))


# Saved models have a weight for each column below, so a new column needs a new kind of part.


def _views(posts: Posts, ngrams: Ngrams, roles: Sequence[int]) -> Iterator[Rows]:
    """The turn's meaning; its words; the turn before; and that turn as far as this one is short."""
    vectors, words, short = Sentences().rows(posts), ngrams.rows(posts), _shortness(posts)[:, None]
    plain = np.hstack([short, _speakers(posts, roles)])
    before = _shifted(posts, 1)
    yield np.hstack([post_rows(posts), plain])
    yield sparse.hstack([words, plain], format="csr")
    yield sparse.hstack([before @ words, before @ vectors, plain], format="csr")
    yield np.hstack([(1 - short) * vectors, short * vectors, short * (before @ vectors), plain])


def _turn_rows(
    posts: Posts, verdicts: Sequence[Floats], roles: Sequence[int], online: bool
) -> Floats:
    short, odds = _shortness(posts), np.log(np.hstack(verdicts) + LEAST_SHARE)
    agreed = np.mean(verdicts, axis=0)
    stances = np.vstack(
        [
            np.hstack([*_stances(timeline.posts, shares, 1 - own, online)])
            for timeline, shares, own in zip(
                posts.timelines, posts.by_timeline(agreed), posts.by_timeline(short), strict=True
            )
        ]
    )
    places = np.concatenate([np.log1p(np.arange(length)) for length in posts.lengths])
    turn = np.column_stack([short, _speakers(posts, roles)])
    neighbours = [_shifted(posts, step) @ turn for step in ((1,) if online else (1, -1))]
    telling = np.hstack([odds, stances])
    centred = telling + np.log(agreed.shape[1])
    return np.column_stack(
        [
            context_rows(posts, agreed, online),
            *(telling, short[:, None] * centred, turn, *neighbours, places),
        ]
    )


def _stances(
    turns: Sequence[Post], verdicts: Floats, weights: Floats, online: bool
) -> Iterator[Floats]:
    """Fading means of the verdicts on the same speaker's other turns. Long turns count most."""
    own: dict[str | None, list[int]] = {}
    for index, turn in enumerate(turns):
        own.setdefault(turn.speaker, []).append(index)
    even = 1 / verdicts.shape[1]
    for way in (1,) if online else (1, -1):
        for memory in _MEMORIES:
            means = np.zeros(verdicts.shape)
            for places in (places[::way] for places in own.values()):
                means[places] = baseline(verdicts[places] - even, weights[places], memory, 0.1)
            yield np.log(means + even + LEAST_SHARE)


def _shifted(posts: Posts, step: int) -> sparse.csr_array:
    """Times a table of posts, it gives each the row ``step`` posts before, or zeros."""
    owners = np.repeat(np.arange(len(posts.lengths)), posts.lengths)
    rows = np.arange(max(step, 0), len(owners) + min(step, 0))
    rows = rows[owners[rows] == owners[rows - step]]
    return sparse.csr_array((np.ones(len(rows)), (rows, rows - step)), (len(owners),) * 2)


def _shortness(posts: Posts) -> Floats:
    return _SHORT / (_SHORT + np.array([len(text.split()) for text in posts.texts], np.float64))


def _speakers(posts: Posts, roles: Sequence[int]) -> Floats:
    """A column for each role, and one for a change of speaker."""
    rows = []
    for timeline in posts.timelines:
        found = list(map(_role, timeline.posts))
        rows += [
            [*(role == each for each in roles), role != earlier]
            for role, earlier in zip(found, [*found[:1], *found], strict=False)
        ]
    return np.array(rows, np.float64)


def _role(post: Post) -> int:
    """A speaker can be a person's name, which a model folder should not show."""
    return crc32((post.speaker or "").casefold().encode(errors="replace"))
