"""Draw the lesson's apple and banana, the same two on a desk, and the example classes of the Teach page."""

import io
import zipfile
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageFilter

from gdcore.arrays import Array
from gdlab import ASSETS
from tools import augment

SIDE = 320
type Colour = tuple[float, float, float]


def paint(canvas: Array, colour: Colour | Array, cover: Array) -> Array:
    return np.asarray(canvas + (np.asarray(colour) - canvas) * cover.clip(0, 1)[..., None])


def glow(x: Array, y: Array, centre: tuple[float, float], radii: tuple[float, float]) -> Array:
    return np.asarray(np.exp(-(((x - centre[0]) / radii[0]) ** 2) - ((y - centre[1]) / radii[1]) ** 2))


def grain(x: Array, y: Array) -> Array:
    """Smooth noise from 0 to 1, which changes once in each unit of x and y."""
    knots = np.random.RandomState(0).rand(129, 129)
    (left, right), (below, up) = (np.divmod((axis + 64) % 128, 1) for axis in (x, y))
    column, row = left.astype(int), below.astype(int)
    lower, upper = (knots[k, column] * (1 - right) + knots[k, column + 1] * right for k in (row, row + 1))
    return np.asarray(lower * (1 - up) + upper * up)


def inside(depth: Array) -> Array:
    """Full cover where `depth` is positive."""
    return (depth > 0).astype(float)


def apple(x: Array, y: Array) -> Array:
    """x and y run from -1 to 1, with y upwards."""
    angle = np.arctan2(x, y + 0.04)  # 0 at the top
    dimples = 0.2 * np.exp(-((angle / 0.3) ** 2)) + 0.08 * np.exp(-(((np.abs(angle) - np.pi) / 0.22) ** 2))
    edge = 0.97 - dimples + 0.05 * np.sin(2 * angle) ** 2 * (1 + 0.9 * np.cos(angle))
    reach = np.hypot(x, y + 0.04) / edge

    skin = paint(
        np.zeros((*x.shape, 3)) + np.array((0.56, 0.02, 0.06)),
        (0.84, 0.06, 0.08),
        glow(x, y, (-0.3, 0.25), (0.75, 0.8)),
    )
    longitude = np.arcsin((x / np.sqrt((1.15 - (y + 0.1) ** 2).clip(0.05))).clip(-1, 1))
    streaks = grain(longitude * 30, y * 2.5) * grain(longitude * 70, y * 9)
    skin = paint(skin, (0.4, 0.0, 0.04), 0.55 * grain(longitude * 16 + 9, y * 1.5) * grain(x * 60, y * 25))
    skin = paint(skin, (0.95, 0.55, 0.2), streaks * (0.16 + 1.1 * glow(x, y, (0, 0.62), (0.5, 0.3))))
    skin = paint(skin, (1, 0.75, 0.5), (grain(x * 55, y * 55) - 0.9) * 7)
    skin = paint(skin, (0.33, 0.0, 0.06), 0.75 * reach**5 * (0.65 + 0.35 * (x - y)))
    skin = paint(skin, (0.3, 0.02, 0.03), 0.85 * glow(x, y - 0.5 * x**2, (0, 0.62), (0.24, 0.075)))
    skin = paint(skin, (1, 0.85, 0.82), 0.8 * glow(x - 0.45 * (y - 0.36), y, (-0.55, 0.36), (0.075, 0.2)))
    canvas = paint(np.ones_like(skin), skin, inside(1 - reach))

    stalk = 0.022 + 0.04 * (y - 0.6) - np.abs(x + 0.7 * (y - 0.6) ** 2)
    canvas = paint(canvas, (0.3, 0.16, 0.07), inside(np.minimum(stalk, 0.18 - np.abs(y - 0.78))))
    along, across = (x * 0.97 + (y - 0.78) * 0.24) / 0.55, (y - 0.78) * 0.97 - x * 0.24
    across = across - 0.12 * along * (1 - along)
    leaf = inside(0.42 * along * (1 - along) - np.abs(across))
    canvas = paint(canvas, (0.13, 0.42, 0.14), leaf)
    return paint(canvas, (0.27, 0.58, 0.2), leaf * inside(across))


def banana(x: Array, y: Array) -> Array:
    turn, radius = np.arctan2(x + 0.22, 0.62 - y), np.hypot(x + 0.22, y - 0.62)  # around a point above it
    along = (turn - 0.62) / 1.14  # -1 at the tip, 1 at the stalk
    half_width = np.maximum(0.28 * (1 - np.abs(along).clip(0, 1) ** 3.4) ** 0.8, 0.045)
    across = (radius - 0.98) / half_width  # -1 on the inner edge, 1 on the outer

    skin = paint(
        np.zeros((*x.shape, 3)) + np.array((0.89, 0.67, 0.08)), (0.97, 0.79, 0.2), inside(-0.35 - across) * 0.8
    )
    skin = paint(skin, (0.64, 0.42, 0.04), inside(across - 0.4) * (0.4 + 0.8 * (across - 0.4)))
    skin = paint(skin, (1, 0.96, 0.7), 0.7 * glow(along, across, (-0.1, -0.45), (0.45, 0.1)))
    skin = paint(skin, (0.5, 0.56, 0.12), (along - 0.68).clip(0) * 2.4 + (-along - 0.8).clip(0) * 2.5)
    for spot in ((-0.42, 0.1), (-0.34, -0.08), (0.25, 0.2), (0.4, -0.1), (-0.05, 0.62)):
        skin = paint(skin, (0.5, 0.3, 0.08), 0.8 * glow(along, across, spot, (0.011, 0.04)))
    skin = paint(skin, (0.27, 0.17, 0.08), inside(np.maximum(-0.96 - along, along - 1.16)))
    body = np.minimum(1 - np.abs(across), np.minimum(along + 1.02, 1.21 - along))
    shadow = paint(np.ones_like(skin), (0.3, 0.25, 0.2), 0.6 * glow(x, y, (-0.1, -0.6), (0.45, 0.085)))
    return paint(shadow, skin, inside(body))


def carrot(x: Array, y: Array) -> Array:
    down = (0.5 - y) / 1.45  # 0 at the shoulder, 1 at the tip
    half_width = 0.22 * (1 - down.clip(0, 1)) ** 0.6 * np.tanh(14 * down.clip(0)) ** 0.5 + 1e-9
    across = (x - 0.06 * down**2) / half_width
    skin = paint(np.zeros((*x.shape, 3)) + np.array((0.95, 0.45, 0.07)), (0.7, 0.25, 0.03), (across + 0.3) ** 2 / 2)
    skin = paint(skin, (0.62, 0.24, 0.05), (grain(x * 6, y * 45) - 0.7) * 3)
    canvas = np.ones_like(skin)
    for lean in (-0.6, -0.25, 0.1, 0.45):
        frond = 0.015 + 0.12 * (y - 0.6).clip(0) * grain(x * 30, y * 30) * 2 - np.abs(x - lean * (y - 0.45))
        canvas = paint(canvas, (0.2, 0.5 + lean / 8, 0.15), inside(np.minimum(frond, 0.26 - np.abs(y - 0.72))))
    return paint(canvas, skin, inside(1 - np.abs(across)))


def render(fruit: Callable[[Array, Array], Array], view: float, middle: tuple[float, float] = (0, 0)) -> Image.Image:
    line = np.linspace(-view, view, 3 * SIDE)
    x, y = np.meshgrid(middle[0] + line, middle[1] - line)
    return Image.fromarray((fruit(x, y).clip(0, 1) * 255).round().astype(np.uint8)).reduce(3)


def draw(fruit: Callable[[Array, Array], Array], green: float, middle: tuple[float, float]) -> Image.Image:
    """Zoom until the green fraction is right: the more white shows, the higher it is."""
    near, far = 0.8, 1.6
    for _ in range(16):
        view = (near + far) / 2
        image = render(fruit, view, middle)
        near, far = (view, far) if np.asarray(image)[..., 1].mean() / 255 < green else (near, view)
    return image


def cut_out(drawing: Image.Image) -> Image.Image:
    """Without its backdrop and its shadow, which have no colour."""
    piece, backdrop = drawing.copy(), drawing.convert("HSV").getchannel("S").point(lambda level: 255 * (level > 45))
    piece.putalpha(backdrop.filter(ImageFilter.MinFilter(3)))
    return piece


def on_a_dark_desk(drawing: Image.Image) -> Image.Image:
    x, y = np.meshgrid(*[np.linspace(0, 1, SIDE)] * 2)
    wood = paint(np.zeros((SIDE, SIDE, 3)) + np.array((0.13, 0.08, 0.05)), (0.24, 0.15, 0.09), grain(3 * x, 70 * y))
    desk, piece = Image.fromarray((wood * 255).astype(np.uint8)), cut_out(drawing)
    desk.paste(piece, mask=piece)
    return desk


def draw_examples(pieces: dict[str, Image.Image], count: int = 20) -> None:
    """Each turned, sized and lit anew, on a backdrop of its own."""
    random = np.random.default_rng(0)
    with zipfile.ZipFile(ASSETS / "examples.zip", "w") as archive:
        for name, piece in pieces.items():
            for k in range(1, count + 1):
                image = augment.scene(piece, augment.backdrop(random), random)
                image.resize((160, 160)).save(file := io.BytesIO(), "JPEG", quality=80)
                archive.writestr(zipfile.ZipInfo(f"{name}/{name} {k:02}.jpg"), file.getvalue())


if __name__ == "__main__":
    drawings = {
        "apple": draw(apple, 0.3382113725490196, (0, 0)),
        "banana": draw(banana, 0.8807960784313725, (0.08, 0.21)),
    }
    for name, drawing in drawings.items():
        drawing.save(ASSETS / f"{name}.png", optimize=True)
        on_a_dark_desk(drawing).save(ASSETS / f"{name}_on_desk.jpg", quality=90)
    draw_examples({name: cut_out(drawing) for name, drawing in (drawings | {"carrot": render(carrot, 1)}).items()})
