"""Colours that work on light and dark pages, and for colour-blind readers (after Okabe and Ito)."""

MODEL = "#1f8fd6"  # the curve, and anything about all rows
BATCH = "#e08a00"
BALL = "#e0402a"
BEST = "#00a377"
MUTED = "#8a8f98"
INK = "#16202c"
RACERS = ("#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9", "#8c7ae6")

# From low loss to high.
SURFACE = (
    "#fffdf2", "#f7f8e3", "#ebf3da", "#dcedd6", "#c9e5d5", "#b4dbd6", "#9fcfd7", "#8ac1d6",
    "#77b1d2", "#66a0ca", "#588ebf", "#4c7cb1", "#426aa0", "#39588d", "#304778", "#273761",
)  # fmt: skip
