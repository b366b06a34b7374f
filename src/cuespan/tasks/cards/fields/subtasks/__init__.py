"""The subtasks or tracks of a task, each with what it asks.

Papers divide a task in three ways: by labels ("Subtask A"), by a list after a sentence that
counts them ("two tracks: X and Y"), or by names alone ("the Closed Track"). Each way proposes a
division, and the one that agrees with the paper's own count wins. Its subtasks then take the best
description that any part of the paper offers.
"""

from collections.abc import Sequence

from cuespan.papers.paper import Paper
from cuespan.tasks.cards.card import Subtask
from cuespan.tasks.cards.fields.passages import Passage
from cuespan.tasks.cards.fields.subtasks.announced import Announcement, announcements
from cuespan.tasks.cards.fields.subtasks.described import describe
from cuespan.tasks.cards.fields.subtasks.division import Division, Draft, Offer
from cuespan.tasks.cards.fields.subtasks.labelled import labelled_divisions
from cuespan.tasks.cards.fields.subtasks.listed import listed_divisions
from cuespan.tasks.cards.fields.subtasks.named import named_divisions

_LEAST = 3
_PLAINLY = 2.5


def find_subtasks(paper: Paper, passages: Sequence[Passage]) -> tuple[Subtask, ...]:
    """Empty for a task that is not divided."""
    announced = announcements(passages)
    divisions = [
        *labelled_divisions(paper, passages),
        *listed_divisions(passages, announced),
        *named_divisions(paper, passages),
    ]
    best = max(divisions, key=lambda division: _support(division, announced), default=None)
    if best is None or _support(best, announced) < _LEAST:
        best = _only_counted(passages, announced)
    return describe(best, divisions, paper, passages) if best else ()


def _only_counted(
    passages: Sequence[Passage], announced: Sequence[Announcement]
) -> Division | None:
    """A task that plainly has three subtasks is not undivided, though none of them was found."""
    for number, kind, weight, index, _ in announced:
        if number and kind != "task" and weight >= _PLAINLY:
            drafts = [Draft(offers=[Offer(0, "", passages[index])]) for _ in range(number)]
            return Division(kind, drafts, weight)
    return None


def _support(division: Division, announced: Sequence[Announcement]) -> float:
    alike = [a for a in announced if a.number and (a.kind == "track") == (division.kind == "track")]
    agreeing = [a for a in announced if a.number == len(division.drafts)]
    if agreeing:
        counts = (a.weight - (a.kind != division.kind) / 2 - (a not in alike) for a in agreeing)
        counted = max(0, *counts)
    else:
        counted = -max((a.weight for a in alike), default=0) / 3
    # Where a paper has both, tracks are mostly conditions under which the subtasks are run.
    return division.weight + counted - (division.kind == "track") / 2
