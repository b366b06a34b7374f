"""The organisers' three baselines."""

from cuespan.experiment.system import TORCH
from cuespan.learn.classifiers import Classifier, Examples, class_shares, logistic
from cuespan.tasks.moments.systems.published.balance import weighted
from cuespan.tasks.moments.systems.published.composed import Composed
from cuespan.tasks.posts.parts import Ngrams, Nothing, Texts


class Majority(Composed):
    name = "majority"
    summary = "Gives every post the commonest label."
    feature = Nothing()
    balance = weighted(0)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return class_shares(examples)


class TfIdf(Composed):
    name = "tfidf"
    summary = "Logistic regression on each post's hashed words and word pairs, weighted by TF-IDF."
    feature = Ngrams()
    balance = weighted(1)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return logistic(examples)


class BertFocal(Composed):
    name = "bert-focal"
    summary = "A transformer, fine-tuned with focal loss, that judges each post alone."
    needs = (*TORCH, "transformers")
    can_fine_tune = must_fine_tune = True
    feature = Texts()
    balance = weighted(1)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import focal_classifier

        return focal_classifier(examples)
