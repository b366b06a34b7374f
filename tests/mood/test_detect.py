"""The shipped model on invented timelines."""

import dataclasses
import random
import subprocess
import sys
from itertools import cycle

import pytest
from invented_moods import CHATTER, FAIRLY_LOW, HIGH, LOW, NEUTRAL, timeline

from cuespan.tasks.moments import detect as detect_module
from cuespan.tasks.moments.detect import detect_moments

SLIDE = [*NEUTRAL[:2], *FAIRLY_LOW[:2], *LOW[2:4]]


def detect(texts, hours=24, **options):
    (result,) = detect_moments([timeline(texts, hours=hours)], **options)
    return result


def changes(texts, **options):
    return [
        (moment.label, moment.direction, [texts[int(post.post_id)] for post in moment.posts])
        for moment in detect(texts, **options).moments
    ]


def with_chatter(texts):
    chatter = cycle(CHATTER)
    return [each for text in texts for each in (text, next(chatter), next(chatter))]


@pytest.mark.parametrize(
    "options", [{}, {"online": True, "hours": 2}, {"hours": 24 * 14}, {"hours": None}], ids=str
)
@pytest.mark.parametrize("mix", [list, with_chatter])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (HIGH[:5] + LOW[:5], [("IS", "down", LOW[:1])]),
        (LOW[:5] + HIGH[:5], [("IS", "up", HIGH[:1])]),
        (SLIDE, [("IE", "down", SLIDE[2:])]),
        (LOW, []),
        (HIGH[:9], []),
        (CHATTER, []),
    ],
    ids=["drop", "lift", "slide", "flat low", "flat high", "chatter"],
)
def test_shapes_of_mood(texts, expected, mix, options):
    if texts is SLIDE and options.get("online"):
        expected = [("IE", "down", SLIDE[-2:])]  # Online, a slide is known once it is under way.
    assert changes(mix(texts), **options) == expected


@pytest.mark.parametrize("pool", [FAIRLY_LOW, FAIRLY_LOW + LOW], ids=["mildly low", "low"])
def test_a_steadily_low_mood_is_seldom_an_escalation(pool):
    sampler = random.Random(0)
    results = detect_moments(timeline(sampler.sample(pool, 12)) for _ in range(100))
    assert sum(any(post.label == "IE" for post in each.posts) for each in results) <= 15


@pytest.mark.parametrize("repeats", [1, 5])
def test_the_last_sentence_of_a_long_post_is_read(repeats):
    chatter = ". ".join(CHATTER * repeats)
    telling = f"{chatter} {LOW[0]}."
    assert changes([*HIGH[:3], chatter, telling]) == [("IS", "down", [telling])]


def test_the_middle_of_a_long_post_is_read():
    chatter = ". ".join(CHATTER)
    (post,) = detect([f"{chatter} {'. '.join(LOW[:3])}. {chatter}"]).posts
    assert post.valence < -0.7
    assert not post.skipped


def test_a_posts_label_depends_on_its_neighbours():
    assert detect([*HIGH[:5], LOW[0]]).posts[-1].label == "IS"
    assert detect([*LOW[1:], LOW[0]]).posts[-1].label == "O"


@pytest.mark.parametrize("blank", ["", " \n", "[removed]", "[deleted]", "\ud83d"])
def test_a_blank_post_keeps_its_place_and_hides_no_change(blank):
    result = detect([*HIGH[:3], blank, LOW[0]])
    assert [post.label for post in result.posts] == ["O", "O", "O", "O", "IS"]
    assert result.posts[3].valence == 0


def test_timelines_do_not_affect_each_other(monkeypatch):
    monkeypatch.setattr(detect_module, "_POSTS_AT_ONCE", 6)
    timelines = [timeline(HIGH[:5]), timeline([]), timeline(LOW[:1]), timeline(SLIDE)]
    together = detect_moments(iter(timelines))
    assert [len(result.posts) for result in together] == [5, 0, 1, 6]
    for one, result in zip(timelines, together, strict=True):
        assert detect_moments(one) == [result]
    assert detect_moments([]) == []


def test_results_are_frozen_and_hold_no_text(examples):
    results = detect_moments(examples / "timelines.csv")
    assert len(set(results)) == 4
    assert "heartbroken" not in repr(results)
    with pytest.raises(dataclasses.FrozenInstanceError):
        results[0].posts[0].label = "IS"
    for post in (post for result in results for post in result.posts):
        assert sum(post.probabilities.values()) == pytest.approx(1)
        assert post.label == max(post.probabilities, key=post.probabilities.get)
        assert (post.direction is None) == (post.label == "O")


def test_a_list_of_strings_is_refused_without_quoting_it():
    with pytest.raises(TypeError, match=r"^item 0 of the list names no file; give texts in"):
        detect_moments(LOW)


def test_detection_loads_no_training_library(examples):
    script = (
        "import sys, cuespan; cuespan.detect_moments(sys.argv[1]);"
        "print(sorted({'sklearn', 'scipy', 'torch', 'transformers'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, examples / "timelines.csv"]
    assert subprocess.check_output(command, text=True).strip() == "[]"
