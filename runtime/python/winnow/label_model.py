"""The library's label models, in the manner of scikit-learn."""

from functools import cache
from importlib import resources
from typing import Any

from winnow.compiler import compile_text
from winnow.errors import Error
from winnow.library import Library


@cache
def _kernels(method: str) -> Library:
    kernels = resources.files("winnow").joinpath("label_model.wn").read_text()
    return compile_text(f"fn fitted(votes) = {method}\n{kernels}")


class LabelModel:
    """Turns votes into labels. Votes have a column for each source, and -1 abstains.

    `method` is the Winnow code that fits the model, such as `dawid_skene(votes, smoothing: 1)`.
    """

    balance: Any  # The share of each class.
    accuracy: Any  # Of each source, as estimated.
    evidence: Any  # At [m, l, k], what source m voting l adds to the logit of class k.

    def __init__(self, classes: int, method: str = "label_model(votes)") -> None:
        self.classes = classes
        self.method = method

    def fit(self, votes: Any) -> "LabelModel":
        vars(self).update(vars(_kernels(self.method).fit(votes, self.classes)))
        return self

    def predict(self, votes: Any) -> Any:
        """The likeliest class of each row."""
        return self._predict(votes, wanted="label", unwanted="probabilities")

    def predict_proba(self, votes: Any) -> Any:
        """The probability of each class for each row. A row with no vote gets the balance."""
        return self._predict(votes, wanted="probabilities", unwanted="label")

    def _predict(self, votes: Any, wanted: str, unwanted: str) -> Any:
        if not hasattr(self, "evidence"):
            raise Error("the label model has not been fitted; call `fit` first")
        arguments = [votes, self.balance, self.evidence]
        return _kernels(self.method).predict.evaluate(arguments, (unwanted,))[wanted]
