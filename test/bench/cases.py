"""What is timed. To add a step, give it a row here and a method of that name in methods.py."""

from dataclasses import dataclass

import numpy as np

SHAPES = [(128, 10), (4096, 100), (65536, 10), (4096, 1000)]


@dataclass(frozen=True)
class Step:
    """A loss and its gradient. Its arguments are each model's logits, the labels and `extras`."""

    name: str
    clauses: str
    extras: tuple[tuple[str, str], ...] = ()
    models: tuple[str, ...] = ("logits",)
    labels: str = "classes"  # Or "soft"; or "equal", so that random draws of them cannot differ.


GCE_Q = 0.7
NOISE_RATE = 0.45
KEEP = 0.55

DENSE_NOISE = (("t", "noise[{classes}]"),)
PAIR = ("a", "b")
SMALL_LOSS = f"smallest(cross_entropy, {KEEP})"


def selecting(selection, loss="cross_entropy"):
    return f"select {selection}\n minimize {loss}"


STEPS = [
    Step("gce", "minimize gce"),
    Step("forward_pair_flip", "minimize forward(pair_flip(rate))", (("rate", "f32"),)),
    Step("forward_dense", "minimize forward(t)", DENSE_NOISE),
    Step("user_loss", "minimize user_loss"),
    Step(
        "coteaching", selecting("exchange(smallest(cross_entropy, keep))"), (("keep", "f32"),), PAIR
    ),
    Step("cross_entropy", "minimize cross_entropy"),
    Step("soft_labels", "minimize cross_entropy", labels="soft"),
    Step("backward", "minimize backward(t)", DENSE_NOISE),
    Step("reweighted", "minimize reweighted(t)", DENSE_NOISE),
    Step("mae", "minimize mae"),
    Step("sce", "minimize sce"),
    Step("focal", "minimize focal"),
    Step("nce_rce", "minimize active_passive"),
    Step("normalized_gce", "minimize normalized(gce)"),
    Step("truncated_gce", "minimize truncated_gce"),
    Step("soft_bootstrap", "minimize soft_bootstrap"),
    Step("hard_bootstrap", "minimize hard_bootstrap"),
    Step("smoothed", "minimize smoothed()"),
    Step("logit_clipped", "minimize logit_clipped()"),
    Step("peer", "minimize peer()", labels="equal"),
    Step(
        "elr",
        "remember target = average_prediction()\n minimize elr(target)",
        (("target", "f32[N, {classes}]"),),
    ),
    Step("self_paced", "minimize self_paced(cross_entropy, 3)"),
    Step("threshold", selecting("below(cross_entropy, 3)")),
    Step("per_class", selecting(f"smallest_per_class(cross_entropy, {KEEP})")),
    Step("coteaching_plus", selecting(f"on_disagreement(exchange({SMALL_LOSS}))"), models=PAIR),
    Step("jocor", selecting(f"smallest_together(jocor(), {KEEP})", "jocor()"), models=PAIR),
    Step("two_gaussians", selecting("likely_clean()")),
]
STEP_CALLED = {step.name: step for step in STEPS}

# Normalised cross-entropy plus mean absolute error (Ma et al., 2020), as a user would write it.
USER_LOSS = """
loss user_loss(z: real[K], y: class) {
  let log_p = log(softmax(z))
  log_p[y] / sum(log_p) + 1 - softmax(z)[y]
}
"""

# The co-teaching epoch.
EPOCH_ROWS = 60_000
WIDTHS = (784, 256, 10)
BATCH = 128
LEARNING_RATE = 1e-3


@dataclass(frozen=True)
class Case:
    step: Step
    rows: int
    classes: int
    classes_are_stated: bool

    @property
    def name(self):
        suffix = "" if self.classes_are_stated else ", classes not stated"
        return f"{self.step.name} {self.rows}x{self.classes}{suffix}"

    def spec(self):
        classes = self.classes if self.classes_are_stated else "K"
        parameters = [f"{model}: f32[N, {classes}]" for model in self.step.models]
        labels = f"f32[N, {classes}]" if self.step.labels == "soft" else "class[N]"
        parameters.append(f"labels: {labels}")
        parameters += [f"{name}: {kind.format(classes=classes)}" for name, kind in self.step.extras]
        return f"{USER_LOSS}export kernel step({', '.join(parameters)}) {{\n{self.step.clauses}\n}}"

    def arguments(self):
        random = np.random.default_rng(0)
        shape = (self.rows, self.classes)
        logits = [2 * random.standard_normal(shape, np.float32) for _ in self.step.models]
        labels = random.integers(self.classes, size=self.rows)
        t = soft = None
        if self.step.extras == DENSE_NOISE:
            mixing = random.dirichlet(np.ones(self.classes), self.classes)
            t = np.float32((1 - NOISE_RATE) * np.eye(self.classes) + NOISE_RATE * mixing)
        if self.step.labels == "soft" or "target" in dict(self.step.extras):
            soft = random.dirichlet(np.ones(self.classes), self.rows).astype(np.float32)
        labels = {"classes": labels, "soft": soft, "equal": 0 * labels}[self.step.labels]
        extras = {"rate": NOISE_RATE, "keep": KEEP, "t": t, "target": soft}
        return [*logits, labels, *(extras[name] for name, _ in self.step.extras)]


def epoch_data():
    """Features, and labels with pair flips, that a network can learn from."""
    random = np.random.default_rng(0)
    features, _, classes = WIDTHS
    truth = random.integers(classes, size=EPOCH_ROWS)
    centres = random.random((classes, features), np.float32)
    x = 0.15 * centres[truth] + random.random((EPOCH_ROWS, features), np.float32) - 0.575
    return x, (truth + (random.random(EPOCH_ROWS) < NOISE_RATE / 2)) % classes
