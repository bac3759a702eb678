"""Figures and tables for the lesson on Naive Bayes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from numpy.typing import ArrayLike

from gradcheck import data, plots


def feature_rows(X: ArrayLike, words: Sequence[str], emails: Sequence[data.Email]) -> None:
    """Draw a small 0/1 feature matrix, with each row named by its email's subject."""
    features = np.asarray(X, dtype=float)
    _, ax = plots.figure(size=(8.5, 2.8))
    ax.imshow(features, cmap=ListedColormap(["#EEF1F4", plots.COLOURS[0]]), vmin=0, vmax=1)
    for (row, column), value in np.ndenumerate(features):
        colour = "white" if value else "#555555"
        ax.text(column, row, f"{value:g}", ha="center", va="center", color=colour)
    subjects = [" ".join(email.text.splitlines()[0].split()[:5]) for email in emails]
    kinds = [("ham", "spam")[email.label] for email in emails]
    ax.set_yticks(range(len(emails)), map("{} ({})".format, subjects, kinds))
    ax.set_xticks(range(len(words)), words, rotation=40, ha="right", rotation_mode="anchor")
    ax.set(xlabel="word $j$", ylabel="email $i$")
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def _training_emails(spam: data.Spam, label: int) -> list[list[str]]:
    return [spam.train_emails[i] for i in np.flatnonzero(spam.y_train == label)]


def print_word_counts(spam: data.Spam, words: Sequence[str]) -> None:
    """Print how many training emails of each class contain each word."""
    classes = [_training_emails(spam, label) for label in (0, 1)]
    print(f"{'emails with':<12}{'ham':>16}{'spam':>16}")
    for word in filter(data.presentable, words):
        cells = [
            f"{sum(word in email for email in group):,} of {len(group):,}" for group in classes
        ]
        print(f"{word:<12}{cells[0]:>16}{cells[1]:>16}")


def print_zero_counts(spam: data.Spam, vocabulary: Sequence[str]) -> None:
    """Print how many held-out emails hold a word that a class never showed in training."""
    unseen = [set(vocabulary).difference(*_training_emails(spam, label)) for label in (0, 1)]
    vetoed = np.array(
        [[not words.isdisjoint(email) for words in unseen] for email in spam.test_emails]
    )
    own_class = vetoed[np.arange(len(vetoed)), spam.y_test]
    print(f"Words never seen in ham: {len(unseen[0])}. Never seen in spam: {len(unseen[1])}.")
    print(f"Held-out emails whose true class would be ruled out: {own_class.sum()}")
    print(f"Held-out emails for which both classes would be:     {vetoed.all(axis=1).sum()}")


def telling_words(likelihood: np.ndarray, vocabulary: Sequence[str], shown: int = 8) -> None:
    """Chart the words whose probability differs by the largest factor between ham and spam."""
    _, axes = plots.figure(ncols=2, size=(9, 3.3), sharex=True)
    for c, (name, other) in enumerate([("ham", "spam"), ("spam", "ham")]):
        ratios = likelihood[c] / likelihood[1 - c]
        ranked = np.argsort(-ratios, kind="stable")
        top = [j for j in ranked if data.presentable(vocabulary[j])][:shown][::-1]
        axes[c].barh([vocabulary[j] for j in top], ratios[top], color=plots.COLOURS[c])
        axes[c].set(title=f"Signs of {name}", ylabel="word")
        axes[c].set_xlabel(f"times as probable in {name} as in {other}")


def running_product(factors: np.ndarray) -> None:
    """Follow a product as a float holds it, beside its true size, until after it underflows."""
    product = np.cumprod(factors)
    held = np.log10(product[product > 0])
    true = np.cumsum(np.log10(factors))
    _, ax = plots.figure(size=(7, 3.6))
    ax.plot(true, "--", color=plots.COLOURS[0], label="true value, from adding logarithms")
    ax.plot(held, color=plots.COLOURS[1], linewidth=3, label="multiplying floats")
    if 0 < len(held) < len(factors):
        end = (len(held), held[-1])
        ax.plot(*end, "X", color=plots.COLOURS[1], markersize=11)
        ax.annotate("0 from here on", end, xytext=(12, 0), textcoords="offset points")
    ax.yaxis.set_major_formatter("$10^{{{x:.0f}}}$")
    ax.set(xlabel="factors multiplied so far", ylabel="product")
    ax.legend(fontsize=9)


def confusion(y_true: ArrayLike, y_pred: ArrayLike, names: Sequence[str]) -> None:
    """Count the held-out emails by true and predicted class."""
    _, ax = plots.figure(size=(3.4, 3))
    plots.confusion_matrix(ax, y_true, y_pred, names)
