"""The nine teams' systems, and a later one. docs/training.md says where each departs."""

from functools import partial

from cuespan.experiment.system import TORCH
from cuespan.learn.classifiers import Classifier, Examples, linear_svm, logistic, neighbours, vote
from cuespan.learn.neural import Plan
from cuespan.learn.trees import adaboost, xgboost
from cuespan.tasks.moments.systems.published.balance import (
    downsampled,
    downsampled_by_sentiment,
    weighted,
)
from cuespan.tasks.moments.systems.published.composed import Composed
from cuespan.tasks.posts.context import Difference, Previous, Surprise
from cuespan.tasks.posts.parts import (
    Centred,
    Emotions,
    EmotionVectors,
    Principal,
    Sentences,
    TimeLag,
    Words,
    joined,
)

_SENTENCES = Centred(Principal(Sentences(), 32))
_EMOTIONS = Centred(Emotions())


class UoS(Composed):
    name = "uos"
    summary = (
        "A BiLSTM with attention over a timeline's sentence vectors and emotions. Where the data "
        "had risk levels, the network learned them as a second task. No command reads that output."
    )
    can_run_online = False
    needs = TORCH
    learns_risk = True
    feature = joined(_SENTENCES, _EMOTIONS)
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import tagger

        return tagger(examples, Plan(batch_size=2), attention=True)


class WResearch(Composed):
    name = "wresearch"
    summary = (
        "XGBoost on a post's emotions, their step from the post before, and their distance from "
        "what an LSTM expected."
    )
    needs = (*TORCH, "xgboost")
    feature = joined(_EMOTIONS, Difference(_EMOTIONS), Surprise(_EMOTIONS))
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return xgboost(examples, 100, eta=0.05, max_depth=3, subsample=0.8, colsample_bytree=0.5)


class WWBP(Composed):
    name = "wwbp"
    summary = (
        "Logistic regression on the principal components of a post's vector, those of the post "
        "before, and their difference."
    )
    feature = joined(_SENTENCES, Previous(_SENTENCES), Difference(_SENTENCES))
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return logistic(examples, c=0.01)


class UArizona(Composed):
    name = "uarizona"
    summary = "Two consecutive posts' vectors and time lags, both joined and through an LSTM."
    needs = TORCH
    feature = joined(_SENTENCES, Centred(TimeLag()))
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import history_reader

        return history_reader(examples, 2, Plan(), joined=True)


class IIITH(Composed):
    name = "iiith"
    summary = "An LSTM over a timeline's sentence vectors, trained with weighted cross-entropy."
    needs = TORCH
    feature = _SENTENCES
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import tagger

        return tagger(examples, Plan(batch_size=2))


class LAMA(Composed):
    name = "lama"
    summary = (
        "An LSTM over a post and the three before it, trained without most of the unchanged posts "
        "of strong sentiment."
    )
    needs = TORCH
    feature = _SENTENCES
    balance = downsampled_by_sentiment(3)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import history_reader

        return history_reader(examples, 4, Plan())


class BLUE(Composed):
    name = "blue"
    summary = "A vote of logistic regression, an SVM and AdaBoost on each post's emotion vector."
    feature = joined(_EMOTIONS, Centred(Principal(EmotionVectors(), 32)))
    balance = weighted(0.85)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        members = partial(logistic, c=0.1), partial(linear_svm, c=0.1), partial(adaboost, depth=2)
        return vote(*members)(examples)


class NlpUned(Composed):
    name = "nlp-uned"
    summary = (
        "Labels a post as its nearest training posts are labelled.\n\n"
        "**This model stores a vector and a label for every training post.** A post can be "
        "recognised, and its gist recovered, from its vector: guard this folder as you do the data."
    )
    feature = _SENTENCES
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        return neighbours(examples, 25)


class UOttawa(Composed):
    name = "uottawa"
    summary = (
        "A convolutional network over each post's words, with one binary task for each kind of "
        "change, trained on a sample of the unchanged posts."
    )
    needs = TORCH
    feature = Words()
    balance = downsampled(2)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import word_reader

        return word_reader(examples, Plan(epochs=8, batch_size=32, learning_rate=2e-3))


class BiLSTM(Composed):
    name = "bilstm"
    summary = "A BiLSTM over the sentence vectors of a post and the seven before it."
    needs = TORCH
    feature = _SENTENCES
    balance = weighted(0.75)

    @staticmethod
    def learn(examples: Examples) -> Classifier:
        from cuespan.learn.fit_neural import history_reader

        return history_reader(examples, 8, Plan(), bidirectional=True)
