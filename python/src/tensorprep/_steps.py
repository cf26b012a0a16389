"""Flattens a pipeline to a list of named steps.

Steps are identified by class name, so no library is ever imported. A subclass has another name and is refused, since it
may do anything.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from inspect import isroutine
from operator import methodcaller
from types import FunctionType
from typing import Any, Literal

Json = dict[str, Any]
Form = Literal["pil", "numpy", "tensor"]
Input = Literal["path", Form]
Color = Literal["rgb", "bgr", "gray"]

COMPOSITIONS = {
    "torchvision.Compose",
    "torchvision.v2.Compose",
    "albumentations.Compose",
    "albumentations.ReplayCompose",
    "albumentations.Sequential",
}

# Random steps whose names do not say so.
RANDOM = {
    *("AugMix", "AutoAugment", "ColorJitter", "ElasticTransform", "GaussianNoise", "TrivialAugmentWide"),
    *("OneOf", "OneOrOther", "SomeOf", "FrequencyMasking", "TimeMasking", "SpecAugment"),
}

# Advice for objects that are passed by mistake for a pipeline, keyed by class or by library.
ADVICE = {
    "builtins.dict": "pass one of its pipelines",
    "builtins.list": "wrap the steps in a Compose",
    "builtins.str": "the pipeline comes first, and the path second",
    "sklearn": "it exports one scaler on its own",
    "transformers": "give its preprocessor_config.json to fromHuggingFace in JavaScript",
}
WRITE_A_SPEC = "for pictures, say what the whole pipeline does with spec={...}, which verify then checks"


class ExportError(ValueError):
    """A pipeline cannot be reproduced. The message names the step and the reason."""


class Refusal(Exception):
    """What a reader raises. Its text follows the name of the step in an `ExportError`."""


@dataclass(frozen=True)
class Step:
    value: Any
    path: str
    """The Python expression that reaches it, such as `transform.transforms[2]`."""

    @property
    def _definition(self) -> Any:
        return self.value if isinstance(self.value, FunctionType | type) else type(self.value)

    @property
    def name(self) -> str:
        return str(self._definition.__name__)

    @property
    def library(self) -> str:
        module = str(self._definition.__module__)
        return "torchvision.v2" if module.startswith("torchvision.transforms.v2") else module.partition(".")[0]

    @property
    def key(self) -> str:
        return f"{self.library}.{self.name}"

    @property
    def is_function(self) -> bool:
        return isroutine(self.value) or isinstance(self.value, partial | methodcaller) or self.name == "Lambda"

    @property
    def probability(self) -> float:
        """The probability `p` with which it is applied."""
        probability = getattr(self.value, "p", 1) if self.library.startswith(("albumentations", "torchvision")) else 1
        return probability if isinstance(probability, int | float) else 1

    def read(self, readers: Mapping[str, Callable[..., Any]], *context: Any) -> Any:
        """Calls this step's reader, and names the step in whatever goes wrong."""
        if self.key not in readers or self.probability < 1:
            raise self.error(self._why_unreadable())
        try:
            return readers[self.key](self.value, *context)
        except Refusal as refusal:
            raise self.error(str(refusal)) from None
        except (ArithmeticError, AttributeError, KeyError, TypeError, ValueError) as error:
            raise self.error(f"has settings that tensorprep cannot read: {error!r}") from error

    def error(self, reason: str) -> ExportError:
        return ExportError(f"{self.name} (at {self.path}) {reason}")

    def _why_unreadable(self) -> str:
        if self.probability < 1:
            return f"is random, with p={self.probability}; export the pipeline that you evaluate with"
        if self.name.startswith("Rand") or self.name in RANDOM:
            return "is random; export the pipeline that you evaluate with"
        # `weights.transforms` is a partial of a class.
        if self.name.endswith("_Weights") or isinstance(getattr(self.value, "func", None), type):
            return "is not a pipeline; for torchvision's weights, pass weights.transforms()"
        if self.is_function:
            return f"is a function, whose code tensorprep cannot read; {WRITE_A_SPEC}"
        advice = ADVICE.get(self.key) or ADVICE.get(self.library)
        if not advice and callable(self.value) and self.library != "torchaudio":
            advice = WRITE_A_SPEC
        return "is not a step that tensorprep can reproduce" + (f"; {advice}" if advice else "")


def steps_of(transform: Any) -> list[Step]:
    return list(_flatten(Step(transform, "transform")))


def _flatten(step: Step) -> Iterator[Step]:
    if step.probability == 0 or step.key == "albumentations.NoOp":
        return
    if isinstance(step.value, type):
        raise step.error("is a class, where an instance is needed")
    if step.key in COMPOSITIONS and step.probability == 1:
        parts, path = step.value.transforms, f"{step.path}.transforms"
    elif step.key == "torch.Sequential":
        parts, path = step.value, step.path
    elif step.key == "sklearn.Pipeline":
        parts, path = [part for _, part in step.value.steps], step.path
    else:
        yield step
        return
    for index, part in enumerate(parts):
        yield from _flatten(Step(part, f"{path}[{index}]"))
