"""The system that learns from a user's labels."""

import random
from dataclasses import replace

import numpy as np
import pytest
from invented_moods import CHATTER, HIGH, LOW, timeline

from cuespan.learn.schedule import Training
from cuespan.tasks.moments.detect import Detector, detect_moments
from cuespan.tasks.moments.systems.default import Default
from cuespan.tasks.posts import features as features_module
from cuespan.tasks.posts.features import Features, Posts


@pytest.fixture(scope="module")
def features():
    return Features()


def with_ranges(users, seed):
    """A turn of mood is a range of three posts, and only its direction tells the labels apart."""
    sampler, made = random.Random(seed), []
    for user in range(users):
        (first, _), (second, name) = sampler.sample([(HIGH, "lift"), (LOW, "drop")], 2)
        before, after = sampler.randint(3, 8), sampler.randint(2, 6)
        texts = sampler.sample(first, before) + sampler.sample(second, 3 + after)
        made.append(timeline(texts, ["O"] * before + [name] * 3 + ["O"] * after, f"u{user}"))
    return made


def accuracy(system, timelines, features, online=False):
    found = system.relabelled(Posts(timelines, features), online)
    pairs = zip(
        *([p.label for t in each for p in t.posts] for each in (found, timelines)), strict=True
    )
    return np.mean([guess == truth for guess, truth in pairs])


@pytest.fixture(scope="module")
def system(features):
    return Default.fit(Posts(with_ranges(40, seed=0), features), Training())


@pytest.mark.parametrize("online", [False, True])
def test_it_learns_ranges_with_the_users_own_labels(system, features, online):
    assert system.labels == ("O", "drop", "lift")
    assert accuracy(system, with_ranges(20, seed=1), features, online) > 0.92


def test_it_learns_from_time_gaps(features):
    def made(seed):
        sampler, plain = random.Random(seed), timeline([CHATTER[0]] * 120, user=f"u{seed}")
        kept = [0, *sorted(sampler.sample(range(1, 120), 30))]
        posts = [
            replace(plain.posts[now], label="late" if now - before > 4 else "soon")
            for before, now in zip([0, *kept], kept, strict=False)
        ]
        return replace(plain, posts=tuple(posts))

    fitted = Default.fit(Posts([made(seed) for seed in range(12)], features), Training())
    assert accuracy(fitted, [made(seed) for seed in range(12, 16)], features) > 0.9


def test_online_ignores_later_posts_and_offline_does_not(system, features):
    whole = timeline(HIGH[:4] + CHATTER[:2] + LOW[:5])
    both = [whole, replace(whole, posts=whole.posts[:7])]
    long, short = system.probabilities(Posts(both, features), online=True)
    np.testing.assert_allclose(long[:7], short)
    long, short = system.probabilities(Posts(both, features))
    assert not np.allclose(long[:7], short)


@pytest.mark.parametrize("hours", [None, 24])
@pytest.mark.parametrize(
    "users", [[["O"]], [["IS", "O"]], [["O", "O"], ["IE"]], [["a", None, "b"], [], [None]]]
)
def test_the_least_data_gives_proper_probabilities(features, users, hours):
    timelines = [
        timeline(["", *LOW][: len(labels)], labels, f"u{user}", hours)
        for user, labels in enumerate(users)
    ]
    fitted = Default.fit(Posts(timelines, features), Training())
    empty, full = fitted.probabilities(Posts([timeline([]), timeline(HIGH)], features))
    assert empty.shape == (0, len(fitted.labels))
    np.testing.assert_allclose(full.sum(axis=1), 1)


def test_a_saved_model_holds_no_text_and_outlives_the_shipped_encoders(
    system, features, tmp_path, monkeypatch, cuespan, examples
):
    trained_on, tested = with_ranges(40, seed=0), with_ranges(1, seed=2)
    Detector.fitted(system, Posts(trained_on, features)).save(tmp_path)
    assert not any(LOW[0].encode() in file.read_bytes() for file in tmp_path.iterdir())
    affect, general = features_module.AFFECT, features_module.GENERAL
    monkeypatch.setattr(features_module, "AFFECT", general)
    monkeypatch.setattr(features_module, "GENERAL", affect)
    (result,) = detect_moments(tested, model=tmp_path)
    shares = [list(post.probabilities.values()) for post in result.posts]
    np.testing.assert_allclose(shares, system.probabilities(Posts(tested, features))[0])
    assert {(each.label, each.direction) for each in result.moments} in (
        {("drop", "down")},
        {("lift", "up")},
    )
    options = ["--model", tmp_path, "--format", "clpsych2026"]
    outcome = cuespan("mood", "detect", examples / "timelines.csv", *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert "labels O, IS and IE" in outcome.err
