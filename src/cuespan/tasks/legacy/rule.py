"""The rule that turns true levels of valence into labels, as states that a chain can pass through.

A Switch is a step of three levels or more. An Escalation is a run at a mild level (1 or -1) and
the strong run that follows it, if the mild run came from 0 or lasted two posts. Each sequence of
levels has exactly one path that begins, moves and ends as these tables allow.
"""

from typing import NamedTuple

import numpy as np

from cuespan.tasks.posts.affect import MAX_VALENCE
from cuespan.timelines.timeline import ESCALATION, MOMENT_LABELS, NO_CHANGE, SWITCH

LEVELS = np.arange(-MAX_VALENCE, MAX_VALENCE + 1)
SWITCH_STEP = 3


class _State(NamedTuple):
    level: int
    escalating: bool = False  # At a mild level this is a promise, which later posts must keep.
    ripe: bool = False  # a mild run from which a step to strong makes an Escalation
    switched: bool = False

    @property
    def label(self) -> str:
        return SWITCH if self.switched else ESCALATION if self.escalating else NO_CHANGE


def _entering(level: int, ripe: bool = False, switched: bool = False) -> list[_State]:
    if abs(level) == 1:
        return [_State(level, escalating, ripe, switched) for escalating in (False, True)]
    return [_State(level, switched=switched)]


def _after(state: _State, level: int) -> list[_State]:
    mild = abs(state.level) == 1
    if level == state.level:
        return [_State(level, state.escalating, ripe=mild)]
    if state.ripe and level == 2 * state.level:
        return [_State(level, escalating=True)] if state.escalating else []
    if mild and state.escalating:
        return []
    return _entering(level, state.level == 0, abs(level - state.level) >= SWITCH_STEP)


def _reachable(first: list[_State]) -> list[_State]:
    states = list(first)
    for state in states:
        for level in LEVELS.tolist():
            states += [each for each in _after(state, level) if each not in states]
    return states


_FIRST = [state for level in LEVELS.tolist() for state in _entering(level)]
_STATES = _reachable(_FIRST)

LEVEL_OF = np.array([state.level for state in _STATES])
HAS_LABEL = np.array([[state.label == label for label in MOMENT_LABELS] for state in _STATES])
IS_RIPE = np.array([state.ripe for state in _STATES])
IS_PROMISE = np.array([state.escalating and abs(state.level) == 1 for state in _STATES])
MAY_BEGIN = np.array([state in _FIRST for state in _STATES])
MAY_FOLLOW = np.array([[new in _after(old, new.level) for new in _STATES] for old in _STATES])
