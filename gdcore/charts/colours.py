"""Colours that work on light and dark pages, and for colour-blind readers (after Okabe and Ito)."""

MODEL = "#1f8fd6"  # the curve, and anything about all rows
BATCH = "#e08a00"
BALL = "#e0402a"
BEST = "#00a377"
MUTED = "#8a8f98"
INK = "#16202c"
LETTERS = "ABCDEF"
RACERS = ("#e69f00", "#cc79a7", "#009e73", "#d55e00", "#56b4e9", "#8c7ae6")

# From low loss to high.
SURFACE = (
    "#fffdf2", "#f7f8e3", "#ebf3da", "#dcedd6", "#c9e5d5", "#b4dbd6", "#9fcfd7", "#8ac1d6",
    "#77b1d2", "#66a0ca", "#588ebf", "#4c7cb1", "#426aa0", "#39588d", "#304778", "#273761",
)  # fmt: skip
UNDEFINED = ("#c9c4c4", "#a39c9c")  # in stripes

# A network's maps, from NEUTRAL to a class's colour. Orange also stands for negative, and blue for positive.
NEUTRAL = "#f6f6f4"
CLASSES = ("#e08a00", "#1f7fc4", "#00a377", "#cc79a7", "#d53e00", "#7d6bd9", "#9a9a1c", "#5c6570")
GRADIENTS = {
    "zero": MUTED, "under 0.0001": "#9fcfd7", "under 0.001": "#4fb99f", "under 0.01": "#d9b500",
    "under 0.1": "#e8710a", "over 0.1": "#d1194f",
}  # fmt: skip
