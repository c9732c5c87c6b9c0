"""What users stored with earlier releases still opens: links, and students' answers."""

import pytest

from explorer import Explorer
from explorer.course import check
from explorer.functions import halfspace

EXERCISES = {"1.3": 3.95, "2.2": 0.253, "2.3": [1, 1], "3.1": 0.18, "3.2": 13_830, "3.3": 0.9}
EXERCISES |= {"4.2": 1_024_000, "4.3": 5**0.5, "5.1": 0.7, "6.1": 0.45, "6.3": (0.28, 1)}

# As "Copy link" wrote them, and as the manual did.
LINKS = {
    "?function=parity&halfspaces=2&noise_model=random&noise=0.1&n=100&k=2&t=0.15&s=none"
    "&queries=200000&seed=0&question=estimate&method=explicit&polish=true&among=any": {
        "function": "parity",
        "s": None,
        "polish": True,
    },
    "?function=intersection&threshold=0.5&halfspaces=3&angle=60.0&noise_model=boundary&noise=0.2"
    "&n=20&k=3&t=0.05&queries=5000&seed=7&question=test&near=0.05&far=0.3&method=explicit"
    "&polish=false&among=area&surface_area=0.4&three_d=true": {
        "halfspaces": 3,
        "angle": 60,
        "threshold": 0.5,
        "noise_model": "boundary",
        "far": 0.3,
        "surface_area": 0.4,
        "three_d": True,
    },
    "?function=slab&width=1.0&noise_model=adversarial&noise=0.1&n=5000&k=1&t=0.2&queries=4000000"
    "&seed=0&question=list&rho=0.3&epsilon=0.1&method=implicit&among=halfspace": {
        "width": 1,
        "n": 5000,
        "rho": 0.3,
        "among": "halfspace",
    },
    "?function=stripes&frequency=4.0&noise_model=random&noise=0.0&n=100&k=4&t=0.02&s=0.45"
    "&queries=200000&seed=0&question=count&target=0.8&method=explicit&polish=true&among=any"
    "&three_d=false": {"frequency": 4, "k": 4, "s": 0.45, "target": 0.8},
    "?function=halfspace&question=scaling": {"question": "scaling", "k": 1},
    "http://localhost:8866/?function=slab&noise=0.2&seed=5&theme=dark": {"noise": 0.2, "seed": 5},
}


@pytest.mark.parametrize("link", LINKS)
def test_links(link):
    assert LINKS[link].items() <= Explorer(link=link).settings.items()


def test_exercises():
    assert all(check(exercise, answer) for exercise, answer in EXERCISES.items())
    for exercise in ("1.1", "1.2", "2.1", "4.1", "5.2", "6.2"):
        assert "not answered" in str(check(exercise, None))


def test_a_seed_hides_the_same_directions():
    assert halfspace(4).directions[:, 0] == pytest.approx([-0.111, 0.669, 0.694, 0.241], abs=1e-3)
