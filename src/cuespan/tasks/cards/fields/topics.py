"""What a task is about, from a fixed list of topics."""

from collections.abc import Sequence

from cuespan.tasks.cards.card import Value
from cuespan.tasks.cards.fields.context import (
    Found,
    Rankers,
    around,
    shipped,
    size,
    values,
    with_counts,
)
from cuespan.tasks.cards.fields.passages import FRONT, Part, Passage
from cuespan.tasks.cards.fields.vocabulary import vocabulary
from cuespan.tasks.cards.ranker import Candidate
from cuespan.tasks.descriptions.extract import Description

_MOST = 4
_OPENING = 3  # sentences, with the title


def find_topics(
    passages: Sequence[Passage], description: Description | None, rankers: Rankers = shipped
) -> tuple[Value, ...]:
    """From the title, the abstract and the description: the body names too many other things."""
    read = [
        passage
        for index, passage in enumerate(passages)
        if passage.part in FRONT
        or (index < _OPENING and passage.part is not Part.RELATED)
        or (
            description
            and description.start < passage.source.end
            and passage.source.start < description.end
        )
    ]
    return values(rankers("topics").accepted(topic_candidates(read))[:_MOST])


def topic_candidates(passages: Sequence[Passage]) -> list[Found]:
    found = []
    for index, passage in enumerate(passages):
        for name, start, end, is_doubtful in vocabulary("topics").find(passage):
            # The words around a topic say less than its own phrase does.
            features = {key: value / 2 for key, value in around(passage, start, end).items()} | {
                f"name:{name}": 0.7,
                f"phrase:{passage.text[start:end].lower()}": 1.0,
                f"doubtful:{is_doubtful}|{passage.part is Part.TITLE}": 1.0,
                f"sentence:{size(index)}": 1.0,
            }
            found.append(Candidate(name, features, passage.source))
    titled = {c.value for c in found if "part:TITLE" in c.features}
    for name, features, _ in found:
        features[f"other topics in title:{min(len(titled - {name}), 3)}"] = 1.0
    return with_counts(found, [])
