"""The order of a y column's labels, and those too rare to be classes."""

from gdcore.errors import InputError

MAX_CLASSES = 20
YES = {"yes", "y", "true", "t", "pass", "passed", "positive", "success", "on", "win", "survived", "present"}
YES |= {"ja", "oui", "sí", "si", "sim", "wahr", "vrai"}
NO = {"no", "n", "false", "fail", "failed", "negative", "failure", "off", "none", "absent"}
NO |= {"nein", "nee", "nej", "non", "não", "falsch", "faux"}


def in_class_order(labels: list[str], name: str) -> tuple[str, ...]:
    """Of two labels, no comes before yes. Otherwise numbers rise, and words follow the alphabet."""
    if len(labels) == 1:
        raise InputError(f"{name} has only one class ({labels[0]}). It needs rows of two or more.")
    if len(labels) > MAX_CLASSES:
        shown = ", ".join(label[:30] for label in labels[:5])
        raise InputError(f"{name} holds {len(labels):,} labels ({shown}, ...), and the limit is {MAX_CLASSES} classes.")
    try:
        return tuple(sorted(labels, key=float))
    except ValueError:
        return tuple(sorted(labels, key=lambda label: (_meaning(label) * (len(labels) == 2), label.casefold())))


def strays(counts: dict[str, int]) -> list[str]:
    """Labels of a single row among real classes; or, beside a yes and a no, any with under a fifth of the rows."""
    ranked = sorted(counts, key=counts.__getitem__, reverse=True)
    rest = sum(counts[label] for label in ranked[2:])
    if sorted(map(_meaning, ranked[:2])) == [-1, 1] and rest < sum(counts.values()) / 5:
        return ranked[2:]
    singles = [label for label in ranked if counts[label] == 1]
    return singles if len(ranked) - len(singles) >= max(2, len(singles)) else []


def _meaning(label: str) -> int:
    return (label.lower() in YES) - (label.lower() in NO)
