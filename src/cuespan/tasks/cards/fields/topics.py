"""What a task is about, from a fixed list of topics."""

from collections.abc import Sequence

from cuespan.tasks.cards.card import Value
from cuespan.tasks.cards.fields.evidence import Evidence
from cuespan.tasks.cards.fields.passages import FRONT, Part, Passage
from cuespan.tasks.cards.fields.vocabulary import vocabulary
from cuespan.tasks.descriptions.extract import Description

_MOST = 4
_OPENING = 3  # sentences, with the title


def find_topics(passages: Sequence[Passage], description: Description | None) -> tuple[Value, ...]:
    """From the title, the abstract and the description: the body names too many other things."""
    evidence = Evidence()
    for index, passage in enumerate(passages):
        source = passage.source
        describes = bool(
            description and source.start < description.end and description.start < source.end
        )
        if not (
            passage.part in FRONT or describes or (index < _OPENING and not passage.looks_back)
        ):
            continue
        is_title = passage.part is Part.TITLE
        weight = 3 if is_title else 1.5 if describes else 1 if index < _OPENING else 0.5
        for mention in vocabulary("topics").find(passage):
            if is_title or not mention.is_doubtful:
                evidence.add(mention.name, weight, source)
    # One passing mention makes a topic only if there is no other.
    return (evidence.values(1.5) or evidence.values(1)[:2] or evidence.values(0)[:1])[:_MOST]
