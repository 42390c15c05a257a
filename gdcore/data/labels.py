"""Two labels as 0 and 1."""

YES = {"yes", "y", "true", "t", "pass", "passed", "positive", "success", "on", "win", "survived", "present"}
NO = {"no", "n", "false", "fail", "failed", "negative", "failure", "off", "none", "absent"}


def in_label_order(first: str, second: str) -> tuple[str, str]:
    """The label that is 0, then the one that is 1: no before yes, otherwise alphabetical."""
    zero, one = sorted((first, second), key=lambda text: ((text.lower() in YES) - (text.lower() in NO), text.lower()))
    return zero, one
