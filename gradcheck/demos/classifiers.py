"""Gaussian Naive Bayes, a network and an SVM on the same points."""

from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from gradcheck.data import Table
from gradcheck.demos.kernels import MAX_ITERATIONS, draw_scores, tally
from gradcheck.demos.kit.controls import Slider, decades
from gradcheck.demos.kit.points import PointsDemo
from gradcheck.demos.kit.scene import Scene

NAMES = ("Gaussian Naive Bayes", "Neural network", "SVM with the RBF kernel")


class ThreeClassifiers(PointsDemo):
    title = "Three classifiers, one set of points"

    def __init__(self) -> None:
        self.smoothing = Slider("Bayes: added variance", [0, *decades(-2, 1)], 0)
        self.units = Slider("Network: hidden units", range(1, 17), 8, self.forget)
        self.lam = Slider("Network: λ", decades(-3, 1), 0.05, self.forget)
        self.C = Slider("SVM: C", decades(-2, 3), 3)
        self.gamma = Slider("SVM: γ", decades(-2, 1), 0.5)
        super().__init__(("moons", "blobs", "XOR", "circles", "penguins"))
        self.controls += [[self.smoothing, self.units, self.lam], [self.C, self.gamma]]

    def load(self, table: Table) -> None:
        super().load(table)
        self.forget()

    def forget(self) -> None:
        self.network = MLPClassifier(
            (self.units.value,),
            "tanh",
            solver="lbfgs",
            alpha=self.lam.value,
            max_iter=150,
            random_state=0,
            warm_start=True,
        )
        self.learned = b""

    def _train(self) -> None:
        # During a drag, a few steps from the last weights keep up; letting go finishes the job.
        dragging = self.grip is not None
        if (points := self.X.tobytes() + self.y.tobytes() + bytes([dragging])) != self.learned:
            self.network.set_params(max_iter=12 if dragging else 150).fit(self.X, self.y)
            self.learned = points

    def draw(self, scene: Scene) -> None:
        left, middle, right = (scene.add(self.plane(name, (304, 228))) for name in NAMES)
        if not self.has_both_classes(scene):
            return
        bayes = GaussianNB().fit(self.X, self.y)
        bayes.var_ += self.smoothing.value + 1e-9
        self._train()
        svm = SVC(C=self.C.value, gamma=self.gamma.value, max_iter=MAX_ITERATIONS)
        svm.fit(self.X, self.y)
        left.add_classifier(bayes.predict_proba(left.grid)[:, 1])
        middle.add_classifier(self.network.predict_proba(left.grid)[:, 1])
        draw_scores(right, svm.decision_function(left.grid))
        for name, model in (("Naive Bayes", bayes), ("Network", self.network), ("SVM", svm)):
            scene.readouts[f"{name}: correct"] = tally(model.predict(self.X), self.y)
        scene.message = (
            "Deeper colour is a more confident prediction. Edit the points in any panel."
        )
