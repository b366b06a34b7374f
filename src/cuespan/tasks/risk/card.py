"""The card of a trained risk model."""

from collections.abc import Mapping, Sequence

from cuespan.files.report_tables import markdown_text
from cuespan.tasks.risk.decision import Threshold
from cuespan.tasks.risk.systems import CAUTION, GOLD, NONE
from cuespan.tasks.risk.systems.base import RiskSystem


def card(
    system: RiskSystem,
    users: Mapping[str, int],
    subreddits: Sequence[str],
    moments: str,
    detector: str | None,
    threshold: Threshold | None,
) -> str:
    counts = ", ".join(f"{count:,} {level}" for level, count in users.items())
    where = ", ".join(map(markdown_text, subreddits))
    paragraphs = [
        f"# Suicide risk level: {system.name}",
        f"**{CAUTION}** It has not been validated for screening or triage, and a low estimate does "
        "not mean that someone is safe. It knows English, and people like those it was trained on.",
        system.summary,
        "## Training",
        f"{sum(users.values()):,} users: {counts}."
        + (f" Only posts in {where} were used." if where else ""),
        _moments(system, moments, detector),
        "The probabilities are calibrated on held-out folds, for a population with these shares of "
        "the levels. A label allows for the rarity of its level, so it is not always the likeliest."
        if system.is_calibrated
        else "The probabilities are not calibrated.",
        *([f"With `--recall-severe`, {threshold.describe()}."] if threshold else []),
        "## What this folder holds",
        "**This model stores a vector and a label for every training post.** A post can be "
        "recognised, and its gist recovered, from its vector: guard this folder as you do the data."
        if system.keeps_posts
        else "No per-post or per-user vectors.",
        "No post text, no user id and no vocabulary of the data. N-grams are hashed, which hides "
        "them from a reader, but not from someone who tests a guess. A tokenizer file holds the "
        "public vocabulary of its pretrained encoder.",
        "Use it with `cuespan risk predict DATA --model FOLDER`.",
    ]
    return "\n\n".join(paragraphs) + "\n"


def _moments(system: RiskSystem, moments: str, detector: str | None) -> str:
    if moments == NONE:
        return "Moments of change are not used."
    if not system.reads_moments:
        return f"Moments of change ({moments}) were used in training only."
    if moments == GOLD:
        return "It reads gold moments of change, so new data needs O, IS or IE on every post."
    is_own = detector == "default"
    origin = "learned from the data's own labels" if is_own else "is a copy of the shipped one"
    return f"It predicts moments of change, with a detector that {origin}."
