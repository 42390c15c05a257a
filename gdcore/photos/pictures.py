"""Read any ordinary picture the way a person sees it: upright, in sRGB, on white."""

import hashlib
import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin, UnidentifiedImageError
lazy import pillow_heif

from gdcore.errors import InputError
from gdcore.files import Source, read_bytes
from gdcore.photos.colour import in_srgb

MAX_MB = 50
MAX_MEGAPIXELS = 64
MAX_JPEG_MEGAPIXELS = 210  # a baseline JPEG can be decoded at an eighth of its size; nothing else can
FORMATS = ("PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF")  # and JPEG
JPEG_END = b"\xff\xd9"
WORKING_SIDE = 320  # large pictures shrink, by whole factors, to no less than this
_limit_lock = threading.Lock()

UPRIGHT = {  # by EXIF orientation
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Picture:
    image: Image.Image  # upright sRGB, shrunk if it was large
    size: tuple[int, int]  # upright width and height before shrinking

    @property
    def colour(self) -> tuple[float, float, float]:
        """The means of red, green and blue, each from 0 to 1."""
        counts = np.reshape(self.image.histogram(), (3, 256))
        red, green, blue = (counts @ np.arange(256) / (255 * counts[0].sum())).tolist()
        return red, green, blue

    def thumbnail(self, side: int = 128) -> bytes:
        scale = min(1, side / max(self.image.size))
        width, height = (max(1, round(scale * length)) for length in self.image.size)  # Pillow's own can round to 0
        small = self.image.resize((width, height), reducing_gap=2)
        small.save(file := io.BytesIO(), "JPEG", quality=85, comment=b"")
        return file.getvalue()


def read_picture(source: Source) -> Picture:
    data = read_bytes(source, MAX_MB)
    try:
        image = _open(data)
        _check_size(image)
        return _decode(image, data)
    except InputError:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"The picture is far above the limit of {MAX_MEGAPIXELS} megapixels. Shrink it.") from error
    except UnidentifiedImageError as error:
        raise InputError(
            "This is not a picture, or its header is damaged. Use JPEG, PNG, WebP, GIF, BMP, TIFF, AVIF or HEIC."
        ) from error
    except Exception as error:  # each decoder fails in a way of its own
        raise InputError("The picture is cut short (truncated) or damaged. Save or copy it again.") from error


def _open(data: bytes) -> Image.Image:
    """Read the header only."""
    if data.startswith(b"\xff\xd8\xff"):
        with _without_pillows_limit():
            return JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    pillow_heif.register_heif_opener()
    return Image.open(io.BytesIO(data), formats=FORMATS)


@contextmanager
def _without_pillows_limit() -> Iterator[None]:
    """It would refuse a phone's 200 megapixels. `_check_size` has ours, and other code keeps Pillow's."""
    with _limit_lock:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            yield
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def _check_size(image: Image.Image) -> None:
    baseline = image.format == "JPEG" and not image.info.get("progressive")
    limit = MAX_JPEG_MEGAPIXELS if baseline else MAX_MEGAPIXELS
    megapixels = image.width * image.height / 1e6
    if megapixels > limit:
        kind = "progressive JPEG" if image.info.get("progressive") else image.format
        raise InputError(f"The picture has {megapixels:.1f} megapixels; the limit for {kind} is {limit}. Shrink it.")


def _decode(image: Image.Image, data: bytes) -> Picture:
    width, height = image.size
    try:
        _load(image)
    except OSError:
        if image.format != "JPEG" or not _lacks_only_its_end(data):
            raise
        image = _load(_open(data + JPEG_END))
    turn = UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    profile, codes = image.info.get("icc_profile"), image.info.get("nclx_profile")

    clear = image.info.get("transparency")
    if image.format == "PNG" and image.mode == "L" and isinstance(clear, int) and clear < 2 ** (depth := data[24]):
        image.info["transparency"] = clear * 255 // (2**depth - 1)  # Pillow scales shallow greys, but not this one
    image = _shrunk(image)
    seen = in_srgb(image, profile, codes)
    if image.has_transparency_data:
        seen = Image.composite(seen, Image.new("RGB", seen.size, "white"), image.getchannel("A"))
    if turn is None:
        return Picture(seen, (width, height))
    sideways = turn not in (UPRIGHT[2], UPRIGHT[3], UPRIGHT[4])
    return Picture(seen.transpose(turn), (height, width) if sideways else (width, height))


def _load(image: Image.Image) -> Image.Image:
    image.draft(None, (WORKING_SIDE, WORKING_SIDE))
    image.load()
    return image


def _lacks_only_its_end(jpeg: bytes) -> bool:
    """If all its pixels are there, it makes no difference what is put before the missing end marker."""

    def pixels(filler: bytes) -> bytes:
        image = _open(jpeg + 256 * filler + JPEG_END)
        whole = (
            image if image.info.get("progressive") else _load(image)
        )  # a draft ignores a progressive one's last scans
        return hashlib.sha256(whole.tobytes()).digest()

    return pixels(b"\x00") == pixels(b"\xd6\x5b")


def _shrunk(image: Image.Image) -> Image.Image:
    """A strip at a time, so that there is never a second copy of a large picture."""
    factor = max(1, min(image.size) // WORKING_SIDE)
    rows, size = 64 * factor, (-(-image.width // factor), -(-image.height // factor))
    small = Image.new(_eight_bit(image.crop((0, 0, 1, 1))).mode, size)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        small.paste(_eight_bit(strip).reduce(factor), (0, top // factor))
    return small


def _eight_bit(image: Image.Image) -> Image.Image:
    """Eight bits a channel, with transparency as an alpha channel."""
    clear = image.info.get("transparency")
    if image.mode.startswith(("I", "F")):  # deep grey, which Pillow's own conversion clips
        levels = np.asarray(image)
        bits = levels.clip(0, 1) * 255 if image.mode == "F" else levels.clip(0, 65535) >> 8
        grey = Image.fromarray(bits.astype(np.uint8))
        if clear is not None:
            grey.putalpha(Image.fromarray(levels != clear))
        return grey
    if image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    else:
        mode = image.mode if image.mode in ("L", "CMYK") else "RGB"
    return image if image.mode == mode else image.convert(mode)
