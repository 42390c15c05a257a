"""How often the shipped classifier, and one taught on ten photos a class, is right."""

from collections import Counter

import numpy as np

from gdcore.photos.network import Network
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import teach
from gdlab.answers import apple_or_banana
from gdlab.weights import load_network
from tools.bench import report
from tools.public import APPLE, BANANA, OTHER, PUBLIC, labelled


def measure() -> None:
    network, codes = load_network(), {"apple": APPLE, "banana": BANANA, None: OTHER}
    for folder in ("web", "shop/test", "fruits360/test"):
        counts = Counter(
            (truth, codes[apple_or_banana().verdict(Photo.of("", path, network).learned_features(), network).label])
            for path, truth in labelled(folder)
        )
        others = sum(counts[OTHER, answer] for answer in range(3))
        fruit = counts.total() - others
        shares = {
            "named rightly": (counts[APPLE, APPLE] + counts[BANANA, BANANA], fruit),
            "given the other fruit's name": (counts[APPLE, BANANA] + counts[BANANA, APPLE], fruit),
            "others not sure": (counts[OTHER, OTHER], others),
        }
        report(f"`{folder}`", "; ".join(f"{what} {n / of:.1%} ({n} of {of})" for what, (n, of) in shares.items()))

    distinct = ["Banana", "Royal-Gala", "Satsumas", "Kiwi", "Mango", "Watermelon"]
    own_classes("different fruits", distinct, network)
    own_classes("varieties of apple", ["Golden-Delicious", "Granny-Smith", "Pink-Lady", "Royal-Gala"], network)


def own_classes(what: str, kinds: list[str], network: Network) -> None:
    train, test = (
        {kind: [Photo.of("", path, network) for path in sorted(PUBLIC.glob(f"{part}/*/{kind}_*"))] for kind in kinds}
        for part in ("shop/train", "shop/test")
    )
    random, right = np.random.default_rng(0), []
    for _ in range(20):
        chosen = [kinds[k] for k in random.choice(len(kinds), 3, replace=False)]
        ten = {kind: [train[kind][k] for k in random.permutation(len(train[kind]))[:10]] for kind in chosen}
        verdict = teach(ten, network).classifier.verdict
        right.append(np.mean([verdict(p.learned_features(), network).label == k for k in chosen for p in test[k]]))
    report(f"taught on 10 photos each of 3 {what}", f"{np.mean(right):.1%} right; worst of 20 draws {min(right):.1%}")
