"""Bernoulli Naive Bayes on real email: the evidence in each word of a typed message."""

from functools import cache, lru_cache
from typing import Any

import numpy as np
from scipy.special import logit, softmax
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import MultiLabelBinarizer

from gradcheck import data
from gradcheck.demos.kit.answers import Function
from gradcheck.demos.kit.controls import Menu, Slider, TextBox, decades, evenly, number
from gradcheck.demos.kit.demo import Demo
from gradcheck.demos.kit.scene import CLASS_COLOURS, Areas, Dots, Lines, Panel, Scene, Text, boxes

WORDS, TRAINING, HELD_OUT, ROWS = 1000, 1500, 500, 12
EXAMPLES = {
    "an offer": "Click here for our free offer! Save $500 on your order today, guaranteed.",
    "a question": "Thanks for the patch. I think the problem is in the old version. Any ideas?",
    "a close call": "Click here for your free offer! You could save money, guaranteed.",
}
_THRESHOLDS = [0.001, 0.01, *evenly(0.05, 0.95, 0.05), 0.99, 0.999]
_BINS = np.linspace(-60, 60, 31)


@cache
def corpus() -> tuple[list[str], data.Split]:
    """A part of the corpus small enough to refit while a slider moves."""
    spam = data.spam()
    train, test = spam.counts(WORDS)
    X_train, X_test = train[:TRAINING].clip(max=1.0), test[:HELD_OUT].clip(max=1.0)
    y_train, y_test = spam.y_train[:TRAINING], spam.y_test[:HELD_OUT]
    words = spam.vocabulary(WORDS)
    return words, data.Split(X_train, y_train, X_test, y_test, spam.class_names, words)


def library_likelihood(X: np.ndarray, y: np.ndarray, n_classes: int, alpha: float) -> np.ndarray:
    return np.exp(BernoulliNB(alpha=alpha, binarize=None).fit(X, y).feature_log_prob_)


def library_log_joint(X: np.ndarray, prior: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
    model = BernoulliNB(binarize=None)
    model.classes_ = np.arange(len(prior))
    model.class_log_prior_, model.feature_log_prob_ = np.log(prior), np.log(likelihood)
    return model.predict_joint_log_proba(X)


class SpamEvidence(Demo):
    title = "What does each word say?"
    hint = (
        f"Type in the box. The model knows the {WORDS:,} commonest words, "
        f"and learned from {TRAINING:,} emails."
    )

    def __init__(self, likelihood: Any, log_joint: Any, posterior: Any) -> None:
        self.likelihood = Function("bernoulli_likelihood", likelihood, library_likelihood)
        self.log_joint = Function("bernoulli_log_joint", log_joint, library_log_joint)
        self.posterior = Function("posterior", posterior, lambda rows: softmax(rows, axis=1))
        self.words, self.emails = corpus()
        self.known = frozenset(self.words)
        self.encoder = MultiLabelBinarizer(classes=self.words).fit([])
        self.prior = np.array([1 - self.emails.y_train.mean(), self.emails.y_train.mean()])
        self.fitted = lru_cache(maxsize=None)(self._fit)
        self.email = TextBox("Email", EXAMPLES["an offer"])
        self.example = Menu("Example", list(EXAMPLES), "an offer", self.show_example)
        self.alpha = Slider("Smoothing α", decades(-2, 3), 1)
        self.threshold = Slider("Threshold", _THRESHOLDS, 0.5)
        self.controls = [[self.email], [self.example, self.alpha, self.threshold]]

    def show_example(self) -> None:
        self.email.set(EXAMPLES[self.example.value])

    def _joint(self, X: np.ndarray, likelihood: np.ndarray) -> np.ndarray:
        return self.log_joint(X, self.prior, likelihood, returns=(len(X), 2))

    def _fit(self, alpha: float) -> tuple[np.ndarray, np.ndarray]:
        """The likelihoods, and the log odds of spam for each held-out email."""
        emails = self.emails
        likelihood = self.likelihood(emails.X_train, emails.y_train, 2, alpha, returns=(2, WORDS))
        return likelihood, np.diff(self._joint(emails.X_test, likelihood))[:, 0]

    def draw(self, scene: Scene) -> None:
        bars = Panel("The most telling words in your email", (-7, 7), (ROWS - 0.4, -0.6))
        bars.xlabel, bars.ylabel = "what the word adds to the log odds of spam", "word"
        bars.size, bars.yticks, bars.left = (400, 320), [], 28
        crowd = Panel(f"{HELD_OUT} held-out emails", (-62, 62), (-60, 60), size=(370, 320))
        crowd.xlabel, crowd.ylabel = "log odds of spam (ends: ±60 or beyond)", "emails"
        scene.panels += [bars, crowd]

        likelihood, held_out = self.fitted(self.alpha.value)
        typed = set(data.tokenize(self.email.value))
        known = sorted(typed & self.known)
        # The email, an empty one, and one for each word alone.
        X = self.encoder.transform([known, [], *([word] for word in known)]).astype(float)
        log_joint = self._joint(X, likelihood)
        odds = np.diff(log_joint)[:, 0]
        spam = self.posterior(log_joint[:1], returns=(1, 2))[0, 1]
        _draw_words(bars, known, odds[2:] - odds[1])
        cut = logit(self.threshold.value)
        _draw_crowd(crowd, held_out, self.emails.y_test, cut, odds[0])

        flagged, is_spam = held_out > cut, self.emails.y_test == 1
        caught = (flagged & is_spam).sum()
        scene.readouts = {
            "p(spam | your email)": number(spam, ".4f"),
            "Verdict": "spam" if spam > self.threshold.value else "ham",
            "Held-out precision": f"{caught / flagged.sum():.1%}"
            if flagged.any()
            else "none flagged",
            "Held-out recall": f"{caught / is_spam.sum():.1%}",
        }
        scene.message = (
            f"An empty email starts at log odds {number(odds[1], '.1f')}, and your words add "
            f"{number(odds[0] - odds[1], '.1f')}. "
            f"Words not in the vocabulary, and so dropped: {len(typed) - len(known)}."
        )


def _draw_words(panel: Panel, words: list[str], evidence: np.ndarray) -> None:
    strongest = np.argsort(-np.abs(evidence))[:ROWS]
    shown = strongest[np.argsort(-evidence[strongest])]
    rows, lengths = np.arange(len(shown)), evidence[shown]
    bars = boxes(0, lengths, rows - 0.36, rows + 0.36)
    panel.add(
        Areas(bars[lengths < 0], colour=CLASS_COLOURS[0], label="ham (left, below)"),
        Areas(bars[lengths >= 0], colour=CLASS_COLOURS[1], label="spam (right, above)"),
        Lines([[(0, -1), (0, ROWS)]], 1, colour="muted"),
    )
    for row, index, length in zip(rows, shown, lengths, strict=True):
        x, anchor = (0.2, "start") if length < 0 else (-0.2, "end")
        panel.add(Text(x, int(row), words[index], anchor, 15))


def _draw_crowd(panel: Panel, odds: np.ndarray, y: np.ndarray, cut: float, own: float) -> None:
    counts = np.array([np.histogram(odds[y == c].clip(-60, 60), _BINS)[0] for c in (0, 1)])
    top = 30 * (int(counts.max()) // 30 + 1)
    panel.ylim = (-top, top)
    panel.yticks = [(count, str(abs(count))) for count in range(-top, top + 1, top // 3)]
    for c, side in enumerate((-1, 1)):
        bars = boxes(_BINS[:-1] + 0.3, _BINS[1:] - 0.3, 0, side * counts[c])
        panel.add(Areas(bars, colour=CLASS_COLOURS[c]))
    panel.add(
        Lines([[(cut, -top), (cut, top)]], 2, "6 4", label="threshold"),
        Dots((np.clip(own, -60, 60), 0), 8, "D", colour="pink", label="your email"),
    )
