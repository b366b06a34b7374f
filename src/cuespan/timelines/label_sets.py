"""The set of labels that is learned and scored, each in one spelling."""

from collections.abc import Collection, Sequence

from cuespan.errors import InputError
from cuespan.scoring.judgement import MAX_LABELS
from cuespan.scoring.metric import MACRO
from cuespan.scoring.moments import LABELS
from cuespan.scoring.names import natural_order
from cuespan.timelines.spellings import ESCALATION, SWITCH, label_key


def scored_labels(present: Collection[str], named: Sequence[str], source: str) -> list[str]:
    """Of posts. Unless labels are named, any of O, IS and IE stand for all three."""
    labels = chosen_labels(present, named, source, {MACRO})
    return list(LABELS) if set(labels) <= set(LABELS) and not named else labels


def one_spelling(labels: Collection[str]) -> dict[str, str]:
    """Each file of a folder settles its own: ``Up`` and ``up``, or ``0`` and ``O``."""
    usual = LABELS if {SWITCH, ESCALATION} & set(labels) else ()
    names = {label_key(label): label for label in (*sorted(labels, reverse=True), *usual)}
    return {label: names[label_key(label)] for label in labels}


def chosen_labels(
    present: Collection[str], named: Sequence[str], source: str, reserved: Collection[str]
) -> list[str]:
    """The labels that the user has named, in the gold's spelling, or else the gold's own."""
    spelled = {label_key(label): label for label in (*LABELS, *present)}
    labels = list(dict.fromkeys(spelled.get(label_key(name), name) for name in named))
    if labels and not set(present) <= set(labels):
        raise InputError(source, "has labels that --labels does not name")
    labels = labels or sorted(present, key=natural_order)
    if len(labels) > MAX_LABELS:
        raise InputError(source, f"has more than the limit of {MAX_LABELS} labels")
    if taken := set(labels) & set(reserved):
        raise InputError(
            source, f"'{min(taken)}' is the name of an average", remedy="rename the label"
        )
    return labels
