from importlib import import_module
from itertools import product

import numpy as np
import pytest

from cuespan.tasks.moments.chain import Chain, Course, _chances
from cuespan.tasks.moments.rule import HAS_LABEL, LEVEL_OF, LEVELS
from cuespan.tasks.posts.history import baseline, pace
from cuespan.timelines.timeline import MOMENT_LABELS


@pytest.fixture
def derive_labels(monkeypatch, examples):
    monkeypatch.syspath_prepend(examples.parent)
    return import_module("training.mood_data").derive_labels


def chain(spread):
    moves = np.random.default_rng(0).normal(0, 0.5, 11)
    return Chain(moves, LEVELS * 1.0, np.zeros(1), np.array([spread]))


def daily(valence):
    return Course(np.array(valence, float), np.full(len(valence), 24.0))


def test_clean_levels_get_the_labels_of_the_rule(derive_labels):
    levels = np.random.default_rng(0).choice(LEVELS, 3000, p=[0.15, 0.3, 0.1, 0.3, 0.15]).tolist()
    states = chain(0.1).states(daily(levels), online=False)
    found = [MOMENT_LABELS[index] for index in (states @ HAS_LABEL).argmax(axis=1)]
    assert found == derive_labels(levels)
    np.testing.assert_allclose(states @ LEVEL_OF, levels, atol=1e-6)


def test_the_posterior_equals_a_sum_over_all_levels(derive_labels):
    model = chain(0.8)
    course = Course(np.array([0.2, 1.1, 1.6, -1.4]), np.array([np.nan, 5, 90, 2]))
    chances = _chances(model.moves, course.baseline, pace(course.hours))
    expected = np.zeros((4, 3))
    for path in map(np.array, product(range(5), repeat=4)):
        prior = chances[0].mean(axis=0)[path[0]] * chances[[1, 2, 3], path[:-1], path[1:]].prod()
        fit = np.exp(-0.5 * ((course.valence - LEVELS[path]) / 0.8) ** 2).prod()
        labels = [MOMENT_LABELS.index(label) for label in derive_labels(LEVELS[path].tolist())]
        expected[range(4), labels] += prior * fit
    found = model.states(course, online=False) @ HAS_LABEL
    np.testing.assert_allclose(found, expected / expected[0].sum(), atol=1e-12)


def test_online_a_mild_post_may_yet_become_an_escalation():
    shares = chain(0.1).states(daily([0, 1, 2, -1, 0]), online=True) @ HAS_LABEL
    assert 0.05 < shares[1, 2] < 0.95
    np.testing.assert_allclose(shares[[0, 2, 3, 4]], np.eye(3)[[0, 2, 1, 0]], atol=1e-6)


def test_fitting_finds_the_noise_and_that_moods_fade_over_long_gaps():
    generator = np.random.default_rng(0)
    courses, levels = [], []
    for _ in range(20):
        hours, path = generator.choice([2.0, 100.0], 50), [0]
        for gap in hours[1:]:
            path.append(path[-1] if gap < 10 else int(generator.choice(LEVELS)))
        courses.append(Course(generator.normal(np.array(path) / 2, 0.3), hours))
        levels.append(path)
    fitted = Chain.fit(courses, levels)
    np.testing.assert_allclose([*fitted.means, *fitted.spread], [*LEVELS / 2, 0.3], atol=0.06)
    soon, late = _chances(fitted.moves, np.zeros(2), np.array([-1.8, 1.8]))
    assert soon.diagonal().min() > 0.8 > 0.4 > late.diagonal().max()


def test_a_baseline_looks_back_and_ignores_posts_of_no_weight():
    found = baseline(np.array([2.0, 9.0, -1.0, 5.0]), np.array([1, 0, 1, 1.0]), 0.5, doubt=1)
    np.testing.assert_allclose(found, [0, 1, 1, 0])
