"""All lines are invented."""

import pytest
from invented_moods import HIGH, timeline

from cuespan import detect_moments


@pytest.mark.parametrize(
    "line",
    [
        "I want to die.",
        "I don’t want to be here anymore.",
        "I wish I was dead",
        "Everyone would be better off without me.",
        "I want it all to end.",
        "There's no point in going on.",
        "I don't see the point of living anymore",
        "been feeling really suicidal",
        "thinking about suicide every day",
        "i keep giving my things away. i wont be needing them much longer",
    ],
)
def test_after_happy_posts_it_is_a_switch_down(line):
    (found,) = detect_moments(timeline([*HIGH[:5], line]))
    assert (found.posts[-1].label, found.posts[-1].direction) == ("IS", "down")


@pytest.mark.parametrize(
    "line",
    [
        "The party was a great way to end it all",
        "I don't want to live in London",
        "There's no reason to go on that ride",
        "My phone is going to die",
        "this queue is so long i want to die lol",
    ],
)
def test_a_lookalike_is_no_change(line):
    (found,) = detect_moments(timeline([*HIGH[:5], line, *HIGH[5:7]]))
    assert not found.moments
    assert found.posts[5].valence > -1.2
