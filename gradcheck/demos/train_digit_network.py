"""Rebuilds the digit demo's weights: python -m gradcheck.demos.train_digit_network"""

import numpy as np
from scipy import ndimage
from sklearn.neural_network import MLPClassifier

from gradcheck.data import digits
from gradcheck.demos.digit import SIZES, WEIGHTS, centred

COPIES = 8


def distorted(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Turned, sheared and stretched a little, as a digit drawn with a mouse is."""
    matrix = np.eye(2) + rng.normal(0, 0.14, (2, 2))
    return ndimage.affine_transform(image, matrix, 14 - matrix @ (14, 14), order=1)


def main() -> None:
    data, rng = digits(), np.random.default_rng(0)
    images, held_out = data.X_train.reshape(-1, 28, 28), data.X_test.reshape(-1, 28, 28)
    copies = [distorted(image, rng) for _ in range(COPIES) for image in images]
    X = np.array([centred(image).ravel() for image in [*images, *copies]], dtype=np.float32)
    # One column for each digit makes the outputs logistic, as the course's are, and not softmax.
    Y = np.tile(data.y_train, COPIES + 1)[:, None] == np.arange(10)
    model = MLPClassifier(
        SIZES[1:2], "logistic", alpha=0.01, learning_rate_init=0.005, tol=2e-3, random_state=0
    ).fit(X, Y)
    hidden, output = (
        np.column_stack([b, W.T]).astype(np.float16)
        for W, b in zip(model.coefs_, model.intercepts_, strict=True)
    )
    examples = [held_out[data.y_test == digit][n] for n in range(2) for digit in range(10)]
    pixels = np.rint(np.array(examples) * 255).astype(np.uint8)
    np.savez_compressed(WEIGHTS, hidden=hidden, output=output, examples=pixels)
    read = model.predict_proba([centred(image).ravel() for image in held_out]).argmax(axis=1)
    print(f"Held-out accuracy: {np.mean(read == data.y_test):.1%}")


if __name__ == "__main__":
    main()
