"""Whether a change shows in the valence itself.

Text tells a mild mood from a strong one badly, so the chain alone finds Escalations in any steadily
low or high mood: the noise could be hiding one. It also misses slides that take many posts.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from cuespan.tasks.legacy.rule import HAS_LABEL, LEVEL_OF
from cuespan.tasks.posts.affect import Floats
from cuespan.timelines.timeline import ESCALATION, MOMENT_LABELS, SWITCH

# A height is valence in the direction of the change. Each pair is a ramp: a change is ruled out at
# the first value, and left to the chain at the second.
_STEP = (1.0, 1.4)  # of a Switch
_CLEAR = (0.7, 1.0)  # the height of a lone post that can break a steady mood
_RISE, _ORIGIN = (0.6, 0.9), (0.4, 0.1)  # of an Escalation, and the height that it starts from
_SPREAD = (0.3, 0.4)  # of the nearby posts' valence
_NOT_LOW = (-0.45, -0.05)  # a valence that does not count as low
_SHARE_NOT_LOW = (0.38, 0.46)  # of the nearby posts, without which the mood is steadily low
_SUNK, _SUNK_AFTER = (1.0, 1.3), 3  # the fall that ends a steady low mood, after this many posts
_DOUBT = 2.0  # low posts taken to precede a timeline, so that one stray first post is not a mood
_NEARBY, _REACH = 0.95, 60  # the weight of each post further away, and how many count
_BEFORE, _AFTER, _JUMP = 20, 2, 2.0  # A rise is sought this far back and ahead, not across a jump.

_SLIDE_POSTS = (4, 5, 6, 7, 8, 10, 12, 15, 19, 24, 30, 40)
_SLIDE_RISE, _SLIDE_END, _SLIDE_START = (1.1, 1.4), (1.0, 1.3), (0.6, 0.3)
# The slope in standard errors. Downwards it asks less, since the chain is trusted less there.
_SLIDE_EVIDENCE = {-1: (2.6, 3.4), 1: (4.5, 5.5)}
_SLIDE_BASELINE = (0.35, 0.15)
_SLIDE_FROM = 0.6  # the height on the fitted line from which posts are part of the Escalation
_SLIDE_STEP, _ONE_STEP = 1.6, 0.8  # A rise is not gradual with a step of this size, or this share.
_LEAST_NOISE = 0.3


def visibility(valence: Floats, online: bool) -> Floats:
    """From 0 to 1 per post and state: how far valence really moved that state's way."""
    visible = np.ones((len(valence), len(LEVEL_OF)))
    variance = _nearby_mean(valence**2, online) - _nearby_mean(valence, online) ** 2
    varied = _ramp(np.sqrt(variance.clip(0)), _SPREAD)
    # Low moods are read with the most noise, so their spread alone does not show a change.
    not_low = _ramp(valence, _NOT_LOW)
    share = _nearby_mean(not_low, online=True, doubt=_DOUBT)
    share = share if online else np.maximum(share, _nearby_mean(not_low, online=False))
    steadily_low = 1 - _ramp(share, _SHARE_NOT_LOW)
    steadily_low *= 1 - _has_sunk(valence, online)
    for sign in (-1, 1):
        height = sign * valence
        before = np.append(height[0], height[:-1])
        step = height - before
        origin, peak = _origins_and_peaks(height, step, 0 if online else _AFTER)
        # In a steadily low mood, one faintly positive post is more likely misread than a Switch.
        faint = 1 - _ramp(np.maximum(valence, sign * before), _CLEAR)
        shown = {
            SWITCH: _ramp(step, _STEP) * (1 - steadily_low * faint),
            ESCALATION: _ramp(peak - origin, _RISE)
            * _ramp(origin, _ORIGIN)
            * varied
            * (1 - steadily_low * (sign < 0)),
        }
        for label, seen in shown.items():
            states = HAS_LABEL[:, MOMENT_LABELS.index(label)] & (LEVEL_OF * sign > 0)
            visible[:, states] = seen[:, None]
    return visible


def _has_sunk(valence: Floats, online: bool) -> Floats:
    """From 0 to 1: two posts in a row lie far below the mood before them, so it is not steady."""
    sunk = np.zeros(len(valence))
    earlier = _nearby_mean(valence, online=True)[_SUNK_AFTER - 1 : -2]
    pair = np.maximum(valence[_SUNK_AFTER:-1], valence[_SUNK_AFTER + 1 :])
    sunk[_SUNK_AFTER + 1 :] = _ramp(earlier - pair, _SUNK)
    return sunk if online else np.maximum(sunk, np.append(sunk[1:], 0))


def slides(valence: Floats, online: bool) -> Floats:
    """From -1 to 1 per post: how surely it lies on a sustained slope down, or up."""
    found = {sign: np.zeros(len(valence)) for sign in (-1, 1)}
    for sign, sureness in found.items():
        # A slope that begins at one stray post of a mood that was there already is no change.
        fresh = _ramp(_nearby_mean(sign * valence, online=True), _SLIDE_BASELINE)[:, None]
        for length in _SLIDE_POSTS:
            if length > len(valence):
                break
            shares = _slopes(sliding_window_view(sign * valence, length), _SLIDE_EVIDENCE[sign])
            shares *= fresh[: len(shares)]
            for place in range(length - 1 if online else 0, length):
                own = sureness[place : place + len(shares)]
                np.maximum(own, shares[:, place], out=own)
    return found[1] - found[-1]


def _slopes(heights: Floats, evidence: tuple[float, float]) -> Floats:
    """Per window and place in it: how surely a straight rise explains that post."""
    length = heights.shape[1]
    places = np.linspace(-0.5, 0.5, length)
    rise = (heights * places).sum(axis=1) / (places @ places)
    line = heights.mean(axis=1, keepdims=True) + rise[:, None] * places
    noise = np.sqrt(((heights - line) ** 2).sum(axis=1) / (length - 2)).clip(_LEAST_NOISE)
    sureness = (
        _ramp(rise, _SLIDE_RISE)
        * _ramp(line[:, 0], _SLIDE_START)
        * _ramp(line[:, -1], _SLIDE_END)
        * _ramp(rise * np.linalg.norm(places) / noise, evidence)
        * (np.diff(heights).max(axis=1) < np.minimum(_SLIDE_STEP, _ONE_STEP * rise))
    )
    shares: Floats = sureness[:, None] * ((line > _SLIDE_FROM) & (heights > 0))
    return shares


def _origins_and_peaks(height: Floats, step: Floats, ahead: int) -> tuple[Floats, Floats]:
    stretch = np.cumsum(step >= _JUMP)

    def nearby(offsets: range) -> Floats:
        others = (np.arange(len(height))[:, None] + offsets).clip(0, len(height) - 1)
        return np.where(stretch[others] == stretch[:, None], height[others], height[:, None])

    return nearby(range(-_BEFORE, 1)).min(axis=1), nearby(range(ahead + 1)).max(axis=1)


def _nearby_mean(values: Floats, online: bool, doubt: float = 0) -> Floats:
    weights = _NEARBY ** np.abs(np.arange(-_REACH, 1 if online else _REACH + 1))
    padded = np.pad(
        np.stack([values, np.ones(len(values))]), [(0, 0), (_REACH, 0 if online else _REACH)]
    )
    total, weight = (np.correlate(row, weights) for row in padded)
    mean: Floats = total / (weight + doubt)
    return mean


def _ramp(values: Floats, ends: tuple[float, float]) -> Floats:
    zero_at, one_at = ends
    return ((values - zero_at) / (one_at - zero_at)).clip(0, 1)
