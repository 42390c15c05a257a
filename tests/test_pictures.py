import csv
import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from conftest import ROOT, saved
from PIL import Image, ImageOps
from pytest import approx

import gdcore
from gdcore.photos.pictures import read_picture

pillow_heif.register_heif_opener()
NOISE = Image.fromarray(np.random.default_rng(0).integers(0, 256, (60, 90, 3), np.uint8))
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "HEIF"]


def test_the_public_formats(public):
    with (public / "formats" / "expected.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 86
    for row in rows:
        picture = read_picture(public / "formats" / row["file"])
        assert picture.size == (int(row["width"]), int(row["height"])), row
        assert picture.colour[1] == approx(float(row["green"]), abs=0.005), row


def test_our_drawings_have_the_lessons_green_from_any_source(fruit):
    for name, green in zip(("apple", "banana"), fruit[0], strict=True):
        path = ROOT / "assets" / f"{name}.png"
        for source in (path, str(path), path.read_bytes(), io.BytesIO(path.read_bytes())):
            assert gdcore.green_fraction(source) == approx(green, abs=0.0005)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format(kind):
    assert gdcore.green_fraction(saved(Image.new("RGB", (64, 48), (200, 102, 30)), kind)) == approx(0.4, abs=0.006)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation(kind, orientation):
    stored = Image.new("RGB", (96, 64))
    stored.paste("white", (0, 0, 48, 32))
    exif = stored.getexif()
    exif[274] = orientation
    upright, picture = ImageOps.exif_transpose(stored), read_picture(saved(stored, kind, exif=exif.tobytes()))
    assert picture.size == upright.size
    assert np.abs(np.asarray(picture.image, float) - np.asarray(upright)).mean() < 5


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF", "AVIF"])
def test_transparency_is_seen_on_white(kind):
    image = Image.new("RGBA", (900, 700), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 225, 700))
    assert gdcore.green_fraction(saved(image, kind)) == approx(0.75, abs=0.005)


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey(kind):
    assert gdcore.green_fraction(saved(Image.fromarray(np.full((9, 9), 19661, np.uint16)), kind)) == approx(
        0.3, abs=0.003
    )


@pytest.mark.parametrize("kind", FORMATS)
def test_truncated_pictures_are_refused(kind):
    data = saved(NOISE, kind)
    with pytest.raises(gdcore.InputError, match=r"truncated|damaged"):
        read_picture(data[: len(data) * 2 // 3])


def claiming(kind, width, height, **options):
    """A small file whose header claims a size."""
    data = bytearray(saved(NOISE, kind, **options))
    if kind == "PNG":
        data[16:24] = struct.pack(">II", width, height)
        data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    else:
        at = data.index(b"\xff\xc2" if options else b"\xff\xc0") + 5
        data[at : at + 4] = struct.pack(">HH", height, width)
    return bytes(data)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"", "empty"),
        (lambda: b"just some text", "not a picture"),
        (lambda: bytes(51 * 2**20), "limit of 50 MB"),
        (lambda: claiming("PNG", 9000, 8000), "72.0 megapixels; the limit for PNG is 64"),
        (lambda: claiming("PNG", 10_000, 10_000), "limit .* 64"),
        (lambda: claiming("PNG", 50_000, 50_000), "limit of 64 megapixels"),
        (lambda: claiming("JPEG", 9000, 8000, progressive=True), "progressive JPEG is 64"),
        (lambda: claiming("JPEG", 20_000, 11_000), "limit for JPEG is 210"),
        (lambda: ROOT / "no such file", "cannot be opened"),
    ],
)
def test_bad_files_name_their_cause(make, message):
    with pytest.raises(gdcore.InputError, match=message):
        read_picture(make())
    assert Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize(
    ("size", "small"), [((1, 900), (1, 128)), ((3000, 3), (128, 1)), ((400, 300), (128, 96)), ((20, 30), (20, 30))]
)
def test_a_picture_of_any_shape_has_a_thumbnail(size, small):
    assert Image.open(io.BytesIO(read_picture(saved(Image.new("RGB", size))).thumbnail())).size == small


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_200_megapixel_jpeg_fits_in_200_mb(tmp_path):
    Image.new("RGB", (16_320, 12_240), (10, 153, 10)).save(tmp_path / "huge.jpg")
    code = (
        "import gdcore; print(gdcore.green_fraction('huge.jpg'), open('/proc/self/status').read().split('VmHWM:')[1])"
    )
    words = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env={"PYTHONPATH": str(ROOT)}).split()
    assert float(words[0]) == approx(0.6, abs=0.005) and int(words[1]) < 200 * 1024


def test_a_panorama_with_no_end_marker():
    without, whole = (read_picture(ROOT / "tests/data" / f"{name}_end_marker.jpg") for name in ("no", "with"))
    assert without.image == whole.image


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("side", [90, 1400])
def test_only_the_end_marker_may_be_missing(progressive, side):
    data = saved(NOISE.resize((side, side)), "JPEG", progressive=progressive)
    assert read_picture(data[:-2]).image == read_picture(data).image
    for kept in (len(data) - 200, len(data) * 9 // 10, len(data) // 2):
        with pytest.raises(gdcore.InputError, match="cut short"):
            read_picture(data[:kept])


@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "seen"),
    [
        (1, 13, (200, 100, 50), (200, 100, 50)),
        (12, 13, (234, 51, 35), (255, 0, 0)),  # sRGB's red and green, as CSS Color 4 writes them in Display P3
        (12, 13, (117, 251, 76), (0, 255, 0)),
        (9, 8, (80, 9, 2), (188, 0, 0)),  # half of sRGB's red, by the matrix of ITU-R BT.2087
        (9, 16, (148, 148, 148), (255, 255, 255)),  # paper white is at 58% in PQ, and 75% in HLG (ITU-R BT.2408)
        (9, 18, (191, 191, 191), (255, 255, 255)),
    ],
)
def test_heic_colour_codes(primaries, transfer, stored, seen):
    codes = {"color_primaries": primaries, "transfer_characteristics": transfer, "matrix_coefficients": 0}
    data = saved(Image.new("RGB", (64, 64), stored), "HEIF", quality=-1, chroma=444, full_range_flag=1, **codes)
    assert read_picture(data).image.getpixel((9, 9)) == approx(seen, abs=6)
