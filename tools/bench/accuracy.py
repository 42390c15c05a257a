"""How often the shipped neurons, and models taught on ten photos a class, are right."""

from collections import Counter
from collections.abc import Iterable, Iterator

import numpy as np
from PIL import Image

from gdcore.photos.classes import OTHER_THINGS
from gdcore.photos.fruit import fruit_verdict
from gdcore.photos.photo import Photo
from gdcore.photos.pictures import read_picture
from gdcore.photos.teaching import teach
from gdlab.server.networks import FOR_FRUIT, FOR_TEACHING, strangers
from tools import augment
from tools.bench import report
from tools.public import APPLE, BANANA, OTHER, cartons, labelled

FRUITS = ["Banana", "Royal-Gala", "Satsumas", "Kiwi", "Mango", "Watermelon"]
APPLES = ["Golden-Delicious", "Granny-Smith", "Pink-Lady", "Royal-Gala"]
DRAWS = 20


def score(what: str, pictures: Iterable[tuple[Image.Image, int]]) -> None:
    network, codes = FOR_FRUIT.load(), {"apple": APPLE, "banana": BANANA, None: OTHER}
    counts = Counter((truth, codes[fruit_verdict(network.features(image)).label]) for image, truth in pictures)
    others = sum(counts[OTHER, answer] for answer in range(3))
    fruit = counts.total() - others
    shares = {
        "named rightly": (counts[APPLE, APPLE] + counts[BANANA, BANANA], fruit),
        "given the other fruit's name": (counts[APPLE, BANANA] + counts[BANANA, APPLE], fruit),
        "others not sure": (counts[OTHER, OTHER], others),
    }
    report(what, "; ".join(f"{name} {n / of:.1%} ({n} of {of})" for name, (n, of) in shares.items() if of))


def cluttered(height: float, on_desks: bool) -> Iterator[tuple[Image.Image, int]]:
    """Test fruit pasted on drawn desks, or on web photos of something else."""
    random, clutter = np.random.default_rng(0), cartons("shop/test")
    things = [path for path, label in labelled("web") if label == OTHER and "orange" not in path.name]
    for path, label in labelled("fruits360/test")[::5] + labelled("lookalikes/test")[::2]:
        other = things[random.integers(len(things))]
        behind = augment.desk(clutter, random) if on_desks else read_picture(other).image
        yield augment.small_fruit(read_picture(path).image, behind.resize((480, 360)), height, random)[0], label


def shop(part: str) -> list[tuple[str, int, Photo]]:
    network = FOR_TEACHING.load()
    return [(path.name.split("_")[0], label, Photo.of("", path, network)) for path, label in labelled(f"shop/{part}")]


def own_classes() -> None:
    network, train, test = FOR_TEACHING.load(), shop("train"), shop("test")
    for what, kinds, others in (
        ("different fruits", FRUITS, 0),
        ("different fruits, and 30 other things", FRUITS, 30),
        ("varieties of apple", APPLES, 0),
    ):
        random, right, turned_away = np.random.default_rng(0), [], []
        for _ in range(DRAWS):
            chosen = [kinds[k] for k in random.choice(len(kinds), 3, replace=False)]
            shuffled = [train[k] for k in random.permutation(len(train))]
            classes = {name: [photo for kind, _, photo in shuffled if kind == name][:10] for name in chosen}
            classes[OTHER_THINGS] = [p for kind, label, p in shuffled if label == OTHER and kind not in chosen][:others]
            verdict = teach(classes, network, strangers()).classifier.verdict
            answers = [(kind, label, verdict(np.asarray(p.features), network).label) for kind, label, p in test]
            right.append(np.mean([answer == kind for kind, _, answer in answers if kind in chosen]))
            turned_away += [not answer for kind, label, answer in answers if label == OTHER and kind not in chosen]
        result = f"{np.mean(right):.1%} right (worst of {DRAWS} draws {min(right):.1%})"
        report(f"taught on 10 photos each of 3 {what}", f"{result}; other goods not sure {np.mean(turned_away):.1%}")


def measure() -> None:
    for folder in ("web", "shop/test", "fruits360/test", "lookalikes/test"):
        score(f"`{folder}`", ((read_picture(path).image, label) for path, label in labelled(folder)))
    for height, on_desks in ((0.3, True), (0.2, True), (0.3, False)):
        where = "cluttered desks" if on_desks else "photos of something else"
        score(f"on {where}, at {height:.0%} of the height", cluttered(height, on_desks))
    own_classes()
