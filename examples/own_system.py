"""From a data frame, through a system of your own, to a paired test. It needs pandas.

The data is invented, so the scores mean nothing. The class also works on the command line:

    cuespan mood benchmark examples/risk.csv --system tfidf examples/own_system.py:BigSteps
"""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import cuespan


class BigSteps:
    """Labels a post by how its vector differs from that of the post before."""

    def fit(self, timelines):
        labels = [post.label for timeline in timelines for post in timeline.posts]
        self.classifier = LogisticRegression(class_weight="balanced")
        self.classifier.fit(np.vstack([steps(timeline) for timeline in timelines]), labels)

    def predict(self, timelines):
        return [self.classifier.predict(steps(timeline)) for timeline in timelines]


def steps(timeline):
    vectors = cuespan.embed(post.text for post in timeline.posts)
    return np.abs(np.diff(vectors, axis=0, prepend=vectors[:1]))


if __name__ == "__main__":
    posts = pd.read_csv(Path(__file__).with_name("risk.csv"))
    report = cuespan.benchmark(
        "moments", posts, systems=["tfidf", BigSteps], labels=["O", "IS"], folds=3
    )
    print(report)
    test = report.summary[1]
    print(f"\n{test['system']} less tfidf: {test['difference']:+.3f}, p = {test['p_value']:.3f}")
    print(pd.DataFrame(report.predictions).query("gold != predicted").head())
