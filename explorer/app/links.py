"""The settings as one query string, which is both a link and what a notebook saves."""

from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from explorer.app.settings import Values, checked, defaults
from explorer.app.subjects import Subject

_LONGEST = 4000  # room for any drawing and any formula
_KEPT = "kept."  # before a setting that does not apply now, but would come back with its value
_WORDS = {"true": True, "false": False, "none": None}


def written(subject: Subject, values: Values, to_share: bool = False) -> str:
    """It names every setting that applies, so that it outlives changed defaults.

    One `to_share` leaves out a drawing or a formula that is not on show.
    """
    known = subject.settings
    named = {name: values[name] for name in known if known[name].applies(values)}
    implied = subject.changed(defaults() if to_share else subject.opening, named)
    named |= {
        _KEPT + name: values[name]
        for name in known
        if values[name] != implied[name] and not (to_share and known[name].check)
    }
    words = {name: str(value).lower() for name, value in named.items() if type(value) is not str}
    return "?" + urlencode(named | words)


def read(subject: Subject, link: str) -> Values | None:
    """The settings that a link gives, or None if it names none. Other keys are ignored."""
    if len(link) > _LONGEST:
        raise ValueError(f"It has {len(link):,} characters, past the limit of {_LONGEST:,}.")
    query = urlsplit(link).query if "?" in link or "://" in link else link
    named: dict[str, Any] = {}
    kept: dict[str, Any] = {}
    for key, text in parse_qsl(query, keep_blank_values=True):
        if setting := subject.settings.get(name := key.removeprefix(_KEPT)):
            (named if name == key else kept)[name] = text if setting.check else _parsed(text)
    if not named:
        return None
    values, kept = subject.changed(subject.opening, named), checked(kept, subject.settings)
    dormant = [name for name in kept if not subject.settings[name].applies(values)]
    return {**values, **{name: kept[name] for name in dormant}}


def _parsed(text: str) -> Any:
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            pass
    return _WORDS.get(text.lower(), text)
