"""The shipped mood model on forum posts. None of these is a CLPsych score.

A language model wrote and labelled the timelines of mood_forum.txt, under another brief than the
training data's. The other posts are real, and people rated them. No weight has learned from any.
"""

import csv
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import cuespan
from benchmarks.mood_composed import COURSES, composed
from cuespan.tasks.moments.detect import Detector, TimelineMood
from cuespan.timelines.timeline import Post, Timeline
from training.affect_data import read_rated
from training.arguments import parser
from training.mood_stories import Story, read_stories

LONG_WORDS, LOW = 120, -0.5
PLEASANT, UNPLEASANT = ("happiness", "relaxation"), ("worry", "fear", "anxiety", "sadness")

Detect = Callable[..., list[TimelineMood]]


def valence(detect: Detect, texts: Sequence[str]) -> np.ndarray:
    posts = tuple(Post(id=str(at), text=text) for at, text in enumerate(texts))
    return np.array(
        [p.valence for p in detect([Timeline(id="t", user_id="u", posts=posts)])[0].posts]
    )


def r(one: Sequence[float], other: Sequence[float]) -> str:
    """With its 95% interval, for independent items."""
    z, reach = np.arctanh(np.corrcoef(one, other)[0, 1]), 1.96 / (len(one) - 3) ** 0.5
    return "r = {:.3f} [{:.3f}, {:.3f}]".format(*np.tanh([z, z - reach, z + reach]))


def show_moments(name: str, stories: Sequence[Story], found: Sequence[TimelineMood]) -> None:
    scores = cuespan.score_moments([story.timeline for story in stories], found)
    steady = [bool(b.moments) for a, b in zip(stories, found, strict=True) if {*a.labels} == {"O"}]
    each = " ".join(f"{label} {scores.post[label].f1:.3f}" for label in ("IS", "IE", "O", "macro"))
    print(f"{name}: F1 {each}; alarms in {sum(steady)} of {len(steady)} with no change")


def show_confidence(stories: Sequence[Story], found: Sequence[TimelineMood]) -> None:
    bins = defaultdict(list)
    for story, mood in zip(stories, found, strict=True):
        for moment in (each for each in mood.moments if each.confidence is not None):
            name = moment.label + "+-"[moment.direction == "down"]
            is_real = any(story.labels[int(post.post_id)] == name for post in moment.posts)
            bins[np.digitize(moment.confidence, (0.5, 0.75))].append((moment.confidence, is_real))
    for _, own in sorted(bins.items()):
        print(
            "  {} moments: confidence {:.2f}, real {:.2f}".format(len(own), *np.mean(own, axis=0))
        )


def invented(detect: Detect) -> None:
    stories = read_stories([Path(__file__).with_suffix(".txt")])
    timelines = [story.timeline for story in stories]
    show_moments("Invented timelines", stories, found := detect(timelines))
    show_confidence(stories, found)
    show_moments("  online", stories, detect(timelines, online=True))
    for sensitivity in (0.25, 0.75):
        show_moments(f"  sensitivity {sensitivity}", stories, detect(timelines, sensitivity))
    posts = [post for story in stories for post in story.posts]
    moods = np.array([post.valence for post in posts])
    said = np.array([post.valence for mood in found for post in mood.posts])
    is_long = np.array([len(post.text.split()) > LONG_WORDS for post in posts])
    print(f"  valence of {len(posts):,} posts: {r(said, moods)}")
    print(f"  of the {is_long.sum()} long ones: {r(said[is_long], moods[is_long])}")


def real(detect: Detect, data: Path) -> None:
    """The even rows of the Facebook file guided design choices, so the odd ones are the test."""
    facebook = {row["text"]: float(row["valence"]) for row in rows(data, "facebook")[1::2]}
    print(
        f"{len(facebook)} Facebook posts: {r(valence(detect, [*facebook]), [*facebook.values()])}"
    )
    suicidal = [each.text for each in read_rated(data) if each.part == "test" and each.severity]
    low = (valence(detect, suicidal) <= LOW).sum()
    print(f"Posts with suicidal thoughts at {LOW} or lower: {low} of {len(suicidal)}")
    made, hits = composed(facebook, suicidal, each=50), defaultdict(list)
    for each, mood in zip(made, detect([each.timeline for each in made]), strict=True):
        hits[each.course].append(
            any(
                each.direction in (None, moment.direction)
                and int(moment.posts[-1].post_id) >= each.start
                for moment in mood.moments
            )
        )
    for name, is_change in (("found", True), ("with an alarm", False)):
        own = {
            key: np.mean(hits[key]) for key, (way, _) in COURSES.items() if bool(way) == is_change
        }
        shares = ", ".join(f"{course} {share:.0%}" for course, share in own.items())
        print(f"Composed timelines {name}: {np.mean([*own.values()]):.1%} ({shares})")


def waves(detect: Detect, data: Path, writers: int) -> None:
    own = [row for row in rows(data, "covid-worry") if row["form"] == "long"]
    own = sorted(own, key=lambda row: (int(row["writer"]), row["wave"]))[: 2 * writers]
    good, bad = (
        np.mean([[float(row[name]) for name in side] for row in own], axis=1)
        for side in (PLEASANT, UNPLEASANT)
    )
    said, felt = valence(detect, [row["text"] for row in own]), good - bad
    changes = said[1::2] - said[::2], felt[1::2] - felt[::2]
    print(f"COVID-19 essays of {writers} writers: level {r(said, felt)}; change {r(*changes)}")


def rows(data: Path, name: str) -> list[dict[str, str]]:
    path = data / "rated-posts" / "measure-only" / f"{name}.csv"
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--model", type=Path, help="in place of the shipped one")
    arguments.add_argument("--writers", type=int, default=200, help="of covid-worry.csv")
    options = arguments.parse_args()
    detect = partial(_detect, Detector.of(options.model))
    invented(detect)
    real(detect, options.data)
    waves(detect, options.data, options.writers)


def _detect(
    detector: Detector,
    timelines: Sequence[Timeline],
    sensitivity: float = 0.5,
    online: bool = False,
) -> list[TimelineMood]:
    """Each text is encoded once, however often it is asked for."""
    return replace(detector, sensitivity=sensitivity).detect(timelines, online, forget=False)


if __name__ == "__main__":
    main()
