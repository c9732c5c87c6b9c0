"""From the settings to the library's arguments: the function, the options and the sweep."""

from typing import Any

import numpy as np

from explorer.app.settings import SETTINGS, Values, class_option, keyword_names, limit
from explorer.core.checks import Function
from explorer.functions.catalogue import CATALOGUE
from explorer.questions.registry import QUESTIONS
from explorer.questions.result import Result

_MOST_POINTS = 11  # in a sweep of a setting that moves in even steps


def function_keywords(values: Values) -> dict[str, Any]:
    keywords = {
        keyword: values[name] for name, keyword in keyword_names(values["function"]).items()
    }
    for name, keyword in (("drawing", "drawing"), ("formula", "text")):
        if SETTINGS[name].applies(values):
            keywords[keyword] = values[name]
    return keywords | {"rng": values["seed"]}


def function_of(values: Values, given: Function | None = None) -> Any:
    """The `given` function or the chosen test function, with any noise."""
    f: Any = given
    if given is None:
        f = CATALOGUE[values["function"]].build(n=values["n"], **function_keywords(values))
    noisy = SETTINGS["noise"].applies(values)
    return f.with_noise(values["noise"], values["noise_model"]) if noisy else f


def run_options(values: Values) -> dict[str, Any]:
    """The keywords of `explorer.estimate` that the settings stand for."""
    options = {name: values[name] for name in ("k", "t", "queries", "method")}
    if values[option := class_option(values)] is not None:
        options[option] = values[option]
    if SETTINGS["polish"].applies(values) and not values["polish"]:
        options["polish"] = False
    if values["certify"] or QUESTIONS[values["question"]].certifies:
        options["certify"] = True
    return options | {"rng": values["seed"]}


def answer(values: Values, results: list[Result]) -> Any:
    """What a run's results say to the chosen question."""
    question = QUESTIONS[values["question"]]
    return question.answer(results, **{name: values[name] for name in question.parameters})


def identity(values: Values) -> tuple[object, ...]:
    """Settings with the same identity make the same queries."""
    function = [values[name] for name in ("function", "n", "noise", "noise_model")]
    goal = QUESTIONS[values["question"]].goal
    return goal, function, function_keywords(values), run_options(values)


def swept(values: Values) -> dict[str, list[Any]]:
    """The values to try, for each setting that is swept."""
    if asked := QUESTIONS[values["question"]].swept:
        return {name: list(stops) for name, stops in asked.items()}
    name = values["sweep"]
    if name not in SETTINGS:
        return {}
    setting = SETTINGS[name]
    if setting.stops:
        numbers = [stop for stop in setting.stops if isinstance(stop, int | float)]
        return {name: [stop for stop in numbers if stop <= limit(name, values)]}
    if setting.step is None:  # a seed
        return {name: list(range(_MOST_POINTS))}
    steps = round((setting.high - setting.low) / setting.step)
    stride = setting.step * np.ceil(steps / (_MOST_POINTS - 1))
    stops = np.arange(setting.low, setting.high + setting.step / 2, stride)
    return {name: [setting.checked(name, stop) for stop in stops.round(10)]}
