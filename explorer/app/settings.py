"""One table of settings. It drives the controls, the presets, links and the exported code."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from inspect import signature
from math import inf
from typing import Any, TypeAlias

from explorer.core import checks
from explorer.functions.catalogue import CATALOGUE
from explorer.functions.drawing import BLANK, Drawing
from explorer.functions.formula import Formula
from explorer.functions.noise import NOISE_MODELS
from explorer.functions.own import from_formula
from explorer.questions.registry import QUESTIONS
from explorer.questions.verdict import thresholds
from explorer.tester.classes import NAMED, Juntas
from explorer.tester.methods import EXPLICIT, METHODS
from explorer.tester.options import MAX_K, T_RANGE

Values: TypeAlias = Mapping[str, Any]

# The menu of classes: each one's title, and the option of `estimate` that names it.
CLASSES = {
    "any": (Juntas.title, "s"),
    **{name: (named.title, "among") for name, named in NAMED.items()},
    "area": ("Bounded surface area", "surface_area"),
}
# The app's limits keep a run short. The library's own are much higher.
_LIMITS = {
    "explicit": {"n": 1000, "queries": 2_000_000},
    "implicit": {"n": 10_000, "queries": 20_000_000},
}


@dataclass(frozen=True)
class Setting:
    """A menu if it has `choices`, a tick box if its default is a bool, and else a number.

    A number moves by `step`, or through `stops`, or with neither is typed.
    """

    title: str
    about: str
    default: Any
    low: float = 0
    high: float = 1
    step: float | None = None
    stops: tuple[Any, ...] = ()
    choices: Mapping[str, str] | None = None
    applies: Callable[[Values], bool] = lambda values: True
    has_control: bool = True
    check: Callable[[Any], Any] | None = None  # for a text: it raises if the text is bad

    @property
    def numeric(self) -> bool:
        return self.choices is None and self.check is None and not isinstance(self.default, bool)

    def checked(self, name: str, value: Any) -> Any:
        if self.check is not None:
            self.check(value)
            return value
        if self.choices is not None:
            if value not in list(self.choices):
                raise ValueError(f"Unknown {name} {value!r}. Choose from {list(self.choices)}.")
            return value
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise TypeError(f"{name} must be True or False, but it is {value!r}.")
            return value
        if isinstance(value, str | None) and value in self.stops:
            return value
        if isinstance(self.default, int):
            return checks.whole(name, value, int(self.low), self.high)
        return round(checks.number(name, value, self.low, self.high), 10)


def keyword_names(function: str | None) -> dict[str, str]:
    """A test function's keywords, by their names as settings. Its own k is `halfspaces`."""
    controls = CATALOGUE[function].controls if function else {}
    return {"halfspaces" if keyword == "k" else keyword: keyword for keyword in controls}


def _keyword_defaults(function: str) -> dict[str, Any]:
    parameters = signature(CATALOGUE[function].build).parameters
    return {name: parameters[keyword].default for name, keyword in keyword_names(function).items()}


def _keyword_settings() -> dict[str, Setting]:
    def belongs(name: str) -> Callable[[Values], bool]:
        return lambda values: name in keyword_names(values["function"])

    found = {}
    for function, entry in CATALOGUE.items():
        for name, default in _keyword_defaults(function).items():
            control = entry.controls[keyword_names(function)[name]]
            found[name] = Setting(**control._asdict(), default=default, applies=belongs(name))
    return found


def _planted(values: Values) -> bool:
    return values["function"] is not None


def _takes_noise(values: Values) -> bool:
    return _planted(values) or values.get("takes_noise", False)


def class_option(values: Values) -> str:
    """The option of `estimate` that names the chosen class."""
    return CLASSES[values["among"]][1]


def _when(name: str, value: str) -> dict[str, Any]:
    return {"applies": lambda values: values[name] == value}


SETTINGS: dict[str, Setting] = {
    "function": Setting(
        "Function",
        "",
        "parity",
        choices={name: entry.title for name, entry in CATALOGUE.items()},
        applies=_planted,
    ),
    "formula": Setting(
        "f =",
        "Any formula in u, v and w. A comparison gives labels, and anything else amounts.",
        "abs(u) + abs(v) < 1.5",
        check=from_formula,
        **_when("function", "formula"),
    ),
    **_keyword_settings(),
    "drawing": Setting(
        "Drawing",
        "",
        BLANK,
        check=Drawing.from_text,
        has_control=False,
        **_when("function", "drawn"),
    ),
    "noise_model": Setting(
        "Noise model",
        "",
        "random",
        choices={name: model.title for name, model in NOISE_MODELS.items()},
        applies=_takes_noise,
    ),
    "noise": Setting(
        "Noise",
        "The share of f's labels that are flipped. For amounts, a share of the variance.",
        0.1,
        0,
        0.5,
        0.01,
        applies=_takes_noise,
    ),
    "t": Setting(
        "Smoothing t",
        "How far f is smoothed. Higher gives calmer gradients, but less detail.",
        "auto",
        *T_RANGE,
        stops=(0.005, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 1.0, 2.0, "auto"),
    ),
    "n": Setting(
        "Dimension n",
        "How many inputs the function has.",
        100,
        2,
        10_000,
        stops=(2, 3, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000),
        applies=_planted,
    ),
    "question": Setting(
        "Question",
        "What to ask about the function.",
        "estimate",
        choices={name: question.title for name, question in QUESTIONS.items()},
    ),
    **{
        keyword: Setting(*parameter, step=0.01, **_when("question", name))
        for name, question in QUESTIONS.items()
        for keyword, parameter in question.parameters.items()
    },
    "k": Setting(
        "Directions k",
        "The most directions that the witness, the function we fit, may use.",
        2,
        1,
        MAX_K,
        1,
    ),
    "among": Setting(
        "Class",
        "The class that the witness comes from.",
        "any",
        choices={name: title for name, (title, _) in CLASSES.items()},
    ),
    "s": Setting(
        "Smoothness s",
        "Limits how sharply the witness may change. The right end sets no limit.",
        None,
        0,
        100,
        stops=(0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 1.0, 1.5, 2.0, 3.0, 5.0, None),
        applies=lambda values: class_option(values) == "s",
    ),
    "surface_area": Setting(
        "Area Γ",
        "The most boundary that the witness may have.",
        0.3,
        0,
        2,
        0.05,
        **_when("among", "area"),
    ),
    "method": Setting(
        "Method",
        "Explicit finds the directions. Implicit only scores them, at a cost that ignores n.",
        "explicit",
        choices={"explicit": "Explicit", "implicit": "Implicit (the paper's)"},
    ),
    "queries": Setting(
        "Budget",
        "How many queries of f the run may make.",
        EXPLICIT.queries,
        1000,
        20_000_000,
        stops=tuple(m * 10**e for e in range(3, 8) for m in (1, 2, 5))[:-1],
    ),
    "polish": Setting(
        "Polish",
        "Sharpen PCA's answer with normals and queries near the boundary.",
        True,
        **_when("method", "explicit"),
    ),
    "certify": Setting(
        "Certify",
        "Spend part of the budget on an upper bound.",
        True,
        applies=lambda values: not QUESTIONS[values["question"]].certifies,
    ),
    "hide": Setting("Hide f", "Show only what the run finds out.", False, applies=_planted),
    "seed": Setting("Seed", "The same seed gives the same run.", 0, 0, 2**31 - 1),
    "three_d": Setting(
        "Show in 3D",
        "Drag the witness's panel to turn it.",
        False,
        applies=lambda values: values["k"] >= 3,
    ),
    "arrows": Setting("Arrows", "", False, has_control=False),
    "search": Setting("Search", "", False, has_control=False),
}
SETTINGS["sweep"] = Setting(
    "Sweep",
    "Plot the score against one setting.",
    "off",
    choices={"off": "Off"} | {name: s.title for name, s in SETTINGS.items() if s.numeric},
    applies=lambda values: not QUESTIONS[values["question"]].swept,
)
NAMING_F = {"function", "formula", "drawing", *_keyword_settings()}
_OF_TEST_FUNCTIONS = {*NAMING_F, "noise_model", "noise", "n", "hide"}


def about(name: str, values: Values) -> str:
    """The line that explains a control, where that depends on its value."""
    if name == "function" and values[name]:
        return CATALOGUE[values[name]].about
    return NOISE_MODELS[values[name]].about if name == "noise_model" else ""


def offered(name: str, choice: str, values: Values) -> bool:
    """Whether a menu has this choice now."""
    if name == "sweep" and choice in SETTINGS:
        return SETTINGS[choice].applies(values)
    return name != "question" or _planted(values) or not QUESTIONS[choice].swept


def limit(name: str, values: Values) -> float:
    swept = QUESTIONS[values["question"]].swept.get(name, ())  # each of its runs can be loaded
    return max([_LIMITS[values["method"]].get(name, inf), *swept])


def defaults(planted: bool = True) -> dict[str, Any]:
    values = {name: setting.default for name, setting in SETTINGS.items()}
    return values | (_keyword_defaults(values["function"]) if planted else {"function": None})


def checked(changes: Values, settings: Mapping[str, Setting]) -> dict[str, Any]:
    if unknown := [name for name in changes if name not in settings]:
        raise TypeError(f"Unknown setting {unknown[0]!r}. Choose from {list(settings)}.")
    return {name: settings[name].checked(name, value) for name, value in changes.items()}


def changed(values: Values, changes: Values) -> dict[str, Any]:
    """`values` after checked `changes`, and after what those bring with them."""
    chosen = checked(
        {name: changes[name] for name in {"method", "question"} & {*changes}}, SETTINGS
    )
    limits = {name: limit(name, {**values, **chosen}) for name in ("n", "queries")}
    limited = {name: replace(SETTINGS[name], high=high) for name, high in limits.items()}
    changes = checked(changes, SETTINGS | limited)
    if "formula" in changes and _planted(values):
        changes.setdefault("function", "formula")
    new = _with_the_questions_own(values, changes) | changes
    new |= {name: min(new[name], limits[name]) for name in limits if SETTINGS[name].applies(new)}
    for bound in ("s", "surface_area"):
        if changes.get(bound) is not None and class_option(new) != bound:
            raise ValueError(f"{bound} and among={new['among']!r} each name a class. Give one.")
    if not _planted(values):
        foreign = [
            name
            for name in changes
            if name in _OF_TEST_FUNCTIONS and not SETTINGS[name].applies(new)
        ]
        if foreign or QUESTIONS[new["question"]].swept:
            raise ValueError(f"{[*foreign, new['question']][0]} needs a test function.")
    if not offered("sweep", new["sweep"], new):
        if "sweep" in changes:
            raise ValueError(f"sweep={new['sweep']!r} names a setting that does not apply here.")
        new["sweep"] = "off"
    if SETTINGS["near"].applies(new):
        thresholds(new["near"], new["far"])
    return new


def _with_the_questions_own(values: Values, changes: Values) -> dict[str, Any]:
    """A question's own settings, such as the largest k to try, last only while it is asked.

    Meanwhile the values that the other questions share are kept under "set_aside".
    """
    question = changes.get("question", values["question"])
    own = QUESTIONS[question].suited
    if question == values["question"]:
        own = {name: values[name] for name in own}
    shared = {**values, **values.get("set_aside", {}), **_suited(values, changes)}
    new = {**shared, **own, "set_aside": {name: shared[name] for name in own}}
    if new["k"] != values["k"]:
        new["k"] = min(new["k"], changes.get("n", new["n"]))
    return new


def _suited(values: Values, changes: Values) -> dict[str, Any]:
    """The settings that suit a new function, formula, method or threshold."""
    moved = {name for name, value in changes.items() if value != values[name]}
    new = {**values, **changes}
    entry = CATALOGUE.get(new["function"])
    suited: dict[str, Any] = {}
    if entry and "function" in moved:
        suited |= _keyword_defaults(new["function"]) | {"k": entry.k}
    if "halfspaces" in changes and moved & {"function", "halfspaces"}:
        suited["k"] = new["halfspaces"]
    if new["function"] == "formula" and moved & {"function", "formula"}:
        before, after = (len(Formula(state["formula"]).coordinates) for state in (values, new))
        if "function" in moved or after != before:
            suited["k"] = min(after, MAX_K)
    if "function" in moved:
        suited["t"] = "auto"
    if "method" in moved:
        suited["queries"] = METHODS[new["method"]].queries
    if new["near"] >= new["far"]:  # the one that moved pushes the other along
        pushed = {"far": new["near"] + 0.01} if "near" in moved else {"near": new["far"] - 0.01}
        suited |= checked(pushed, SETTINGS)
    if "surface_area" in changes:
        suited["among"] = "area"
    return suited
