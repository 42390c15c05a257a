"""Vary training photos: cut fruit out of its white backdrop, put it in new scenes, and change crop and light."""

import colorsys
from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageOps

SIDE = 224
type Random = np.random.Generator


def relight(image: Image.Image, random: Random) -> Image.Image:
    for enhance, low, high in (
        (ImageEnhance.Brightness, 0.75, 1.5),
        (ImageEnhance.Contrast, 0.8, 1.3),
        (ImageEnhance.Color, 0.75, 1.3),
    ):
        image = enhance(image).enhance(random.uniform(low, high))
    return image


def crop(image: Image.Image, random: Random, least: float = 0.4) -> Image.Image:
    width, height = np.minimum(random.uniform(least, 1) * random.uniform(0.85, 1.2, 2), 1) * image.size
    left, top = random.uniform(0, image.width - width), random.uniform(0, image.height - height)
    return image.resize((SIDE, SIDE), box=(left, top, left + width, top + height))


def backdrop(random: Random) -> Image.Image:
    """A drawn surface: white, plain, blurred or grained like wood."""
    kind = random.integers(5)
    if kind == 0:
        return Image.new("RGB", (SIDE, SIDE), "white")
    hue = random.uniform(0.04, 0.12) if kind == 4 else random.random()
    colour = np.array(colorsys.hsv_to_rgb(hue, random.uniform(0, 0.65), random.uniform(0.1, 1)))
    cells = {1: (2, 2, 1), 2: (7, 7, 3), 3: (60, 60, 1), 4: (90, 3, 1)}[int(kind)]
    noise = random.normal(0, random.uniform(0, 0.14), cells)
    surface = Image.fromarray(((colour + noise).clip(0, 1) * 255).astype(np.uint8))
    return surface.resize((SIDE, SIDE), Image.Resampling.BICUBIC).rotate(90 * int(random.integers(2)))


def desk(clutter: Sequence[Image.Image], random: Random) -> Image.Image:
    """A drawn surface with boxes, cables and pieces of photos lying on it."""
    image = backdrop(random)
    pen = ImageDraw.Draw(image)
    for _ in range(random.integers(4, 14)):
        colour = tuple((random.integers(20, 235) + random.integers(-20, 20, 3)).tolist())
        corners = (random.uniform(0, SIDE, 2) + random.normal(0, 45, (4, 2))).ravel().tolist()
        if random.random() < 0.5:
            pen.polygon(corners, fill=colour)
        else:
            pen.line(corners, fill=colour, width=int(random.integers(1, 5)))
    for _ in range(random.integers(4)):
        photo = clutter[int(random.integers(len(clutter)))]
        piece = ImageEnhance.Color(crop(photo, random, least=0.2)).enhance(random.random())
        width, height = random.integers(60, SIDE, 2).tolist()
        left, top = random.integers(-60, SIDE - 60, 2).tolist()
        image.paste(piece.resize((width, height)), (left, top))
    return image


def cut_out(on_white: Image.Image) -> Image.Image:
    red, green, blue = on_white.split()
    darkest = ImageChops.darker(red, ImageChops.darker(green, blue))
    fruit = on_white.copy()
    fruit.putalpha(darkest.point(lambda level: 255 * (level < 225)).filter(ImageFilter.MinFilter(3)))
    return fruit


def small_fruit(
    on_white: Image.Image, image: Image.Image, height: float, random: Random
) -> tuple[Image.Image, Image.Image]:
    """Put one fruit anywhere on a picture, at a share of its height. Returns the picture, and a mask of the fruit."""
    size = int(height * image.height)
    piece = cut_out(on_white).resize((size, size)).rotate(90 * int(random.integers(4)))
    place = int(random.integers(image.width - size)), int(random.integers(image.height - size))
    mask = Image.new("L", image.size)
    mask.paste(piece.getchannel("A"), place)
    image.paste(piece, place, piece)
    return image, mask


def stretched(on_white: Image.Image, random: Random) -> Image.Image:
    """A round fruit made long and a little bent, like a cucumber or a sweet potato."""
    pixels = np.full((SIDE, SIDE, 3), 255, np.uint8)
    long = np.asarray(on_white.resize((SIDE - 20, int(SIDE * random.uniform(0.2, 0.45)))))
    tops = (SIDE - len(long)) / 2 + random.uniform(0, 45) * (np.linspace(-1, 1, SIDE - 20) ** 2 - 0.5)
    for column, top in enumerate(tops.astype(int)):
        pixels[top : top + len(long), column + 10] = long[:, column]
    return Image.fromarray(pixels).rotate(random.uniform(0, 360), Image.Resampling.BICUBIC, fillcolor="white")


def cartoon(on_white: Image.Image, random: Random) -> Image.Image:
    """A few bright, flat colours, and sometimes an outline."""
    framed = ImageOps.expand(on_white.resize((180, 180), Image.Resampling.BICUBIC), 22, "white")
    shape = cut_out(framed).getchannel("A").filter(ImageFilter.MedianFilter(9))
    bright = ImageEnhance.Brightness(ImageEnhance.Color(framed).enhance(1.5)).enhance(1.25)
    flat = bright.filter(ImageFilter.MedianFilter(9)).quantize(int(random.integers(4, 9))).convert("RGB")
    image = Image.new("RGB", flat.size, "white")
    if random.random() < 0.5:
        image.paste("#301808", mask=shape.filter(ImageFilter.MaxFilter(7)))
    image.paste(flat, mask=shape)
    return image


def scene(piece: Image.Image, image: Image.Image, random: Random) -> Image.Image:
    """Put one or a few copies of a cut-out piece on a backdrop."""
    count = random.choice([1, 1, 1, 2, 3, 5])
    lit = relight(piece.convert("RGB"), random) if random.random() < 0.8 else piece.convert("RGB")
    for _ in range(count):
        size = int(SIDE * random.uniform(0.35, 0.9 if count == 1 else 0.55))
        shape = (int(size * random.uniform(0.75, 1)), int(size * random.uniform(0.75, 1)))
        angle, place = random.uniform(0, 360), tuple(random.integers(0, SIDE - size + 1, 2).tolist())
        colour, mask = (
            layer.resize(shape).rotate(angle, Image.Resampling.BILINEAR, expand=False)
            for layer in (lit, piece.getchannel("A"))
        )
        image.paste(colour, (place[0], place[1]), mask)
    return image
