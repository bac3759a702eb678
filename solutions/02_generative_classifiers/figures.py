"""Figures for the lesson on generative classifiers."""

import textwrap
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.stats import norm

from gradcheck import data, plots


def print_rolled_emails(counts: np.ndarray, y: np.ndarray, vocabulary: Sequence[str]) -> None:
    """Print tokens drawn at random from each class, among the commonest presentable words."""
    rng = np.random.RandomState(3)
    shown = [j for j, word in enumerate(vocabulary[:500]) if data.presentable(word)]
    for c, name in enumerate(("ham", "spam")):
        bag = np.repeat(shown, counts[y == c].sum(axis=0)[shown])
        text = " ".join(vocabulary[j] for j in rng.choice(bag, 45))
        print(f"From the {name} die (its commonest words only):\n{textwrap.fill(text, 90)}\n")


def likelihood_curve(hits: int, tokens: int) -> None:
    """Plot the probability of the data against the probability of one word."""
    theta = np.linspace(0, 1, 201)
    probability = theta**hits * (1 - theta) ** (tokens - hits)
    _, ax = plots.figure(size=(6, 3.2))
    ax.plot(theta, probability)
    ax.vlines(theta[probability.argmax()], 0, probability.max(), plots.COLOURS[1], "--")
    ax.set(xlabel=r"$\theta$, the probability of the word", xlim=(0, 1), ylim=(0, None))
    ax.set(ylabel=f"probability of the {tokens} tokens", xticks=np.linspace(0, 1, 11))


def padding_attack(
    spam_filter: Callable[[np.ndarray], np.ndarray],
    spam_counts: np.ndarray,
    vocabulary: Sequence[str],
    words: Sequence[str],
) -> None:
    """Plot the share of spam that is still flagged as copies of one word are added to it."""
    copies = [0, 2, 5, 10, 15, 20, 30, 40, 60, 80, 100]
    caught = np.zeros((len(words), len(copies)))
    for row, column in np.ndindex(caught.shape):
        padded = spam_counts.copy()
        padded[:, vocabulary.index(words[row])] += copies[column]
        caught[row, column] = np.mean(spam_filter(padded))
    _, ax = plots.figure(size=(6.5, 3.6))
    for word, shares, marker in zip(words, caught, plots.MARKERS, strict=False):
        ax.plot(copies, 100 * shares, marker=marker, markersize=5, label=word)
    ax.set(xlabel="copies added to each email", ylabel="spam still caught (%)", ylim=(0, 100))
    ax.legend(title="padding", fontsize=9, loc="upper left", bbox_to_anchor=(1, 1))


def flipper_lengths(
    birds: data.Table, rows: np.ndarray, fitted: tuple[np.ndarray, np.ndarray] | None = None
) -> None:
    """Draw a histogram for each species and, given (means, variances), its bell curve."""
    feature = birds.feature_names.index("flipper length (mm)")
    grid = np.linspace(168, 238, 200)
    _, axes = plots.figure(nrows=3, size=(6.5, 4.4), sharex=True, sharey=True)
    for c, (ax, name) in enumerate(zip(axes, birds.class_names, strict=True)):
        lengths = birds.X[rows & (birds.y == c), feature]
        bins = np.arange(168.5, 238, 4)
        ax.hist(lengths, bins, density=True, color=plots.COLOURS[c], alpha=0.55, ec="white")
        ax.text(0.01, 0.8, name, transform=ax.transAxes)
        ax.set_ylabel("density")
        if fitted is not None:
            mean, variance = (values[c, feature] for values in fitted)
            ax.plot(grid, norm.pdf(grid, mean, abs(variance) ** 0.5), color="black")
    axes[-1].set_xlabel(birds.feature_names[feature])


def real_and_invented_buses(vehicles: data.Split, means: ArrayLike, variances: ArrayLike) -> None:
    """Plot two measurements of the training buses, beside as many drawn from the naive model."""
    names = ("circularity", "maximum length rectangularity")
    columns = [vehicles.feature_names.index(name) for name in names]
    bus = vehicles.class_names.index("bus")
    real = vehicles.X_train[vehicles.y_train == bus][:, columns]
    mean, variance = (np.asarray(values)[bus, columns] for values in (means, variances))
    invented = np.random.RandomState(0).normal(mean, np.abs(variance) ** 0.5, real.shape)
    _, axes = plots.figure(ncols=2, size=(8.5, 3.6), sharex=True, sharey=True)
    panels = {"Real buses": real, "Buses invented by the naive model": invented}
    for k, (title, points) in enumerate(panels.items()):
        axes[k].scatter(*points.T, s=18, alpha=0.6, color=plots.COLOURS[k], marker=plots.MARKERS[k])
        axes[k].set(title=title, xlabel=names[0])
    axes[0].set_ylabel(names[1])


def vehicle_confusion(vehicles: data.Split, guesses: ArrayLike) -> None:
    """Count the held-out vehicles by true and predicted class."""
    _, ax = plots.figure(size=(3.8, 3.4))
    plots.confusion_matrix(ax, vehicles.y_test, guesses, vehicles.class_names)
