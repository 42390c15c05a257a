"""The two networks, and the shipped neurons' answers."""

import numpy as np
import pytest
from conftest import DRAWINGS, ROOT, labels
from PIL import Image, ImageDraw
from pytest import approx

from gdcore.photos.comparison import examine
from gdcore.photos.fruit import fruit_verdict, spot
from gdlab.server.networks import FOR_FRUIT
from tools.draw_fruit import cut_out


def test_mobilenet_matches_timm(network, oracles):
    features = network.forward(Image.open(DRAWINGS[1]))
    assert features[::32] == approx(oracles["mobilenet"]["features"], abs=1e-4)
    assert network.imagenet(features)[954::-50] == approx(oracles["mobilenet"]["imagenet"], rel=1e-3)


def test_the_lessons_fruit_and_our_drawings(fruit_network, public, gdlab):
    status, results, _ = gdlab("classify", *DRAWINGS, *sorted((public / "lesson").glob("*.jpg")), "--json")
    assert (status, labels(results)) == (0, ["apple", "banana"] * 2)
    assert results[3]["green"] == approx(0.8807960784313725)


@pytest.mark.parametrize("side", [224, 160])
def test_the_transformer_matches_timm(fruit_network, oracles, side):
    transformer, expected = fruit_network.transformer, oracles["transformer"]
    tokens = transformer.forward(Image.open(DRAWINGS[1]), side)
    assert tokens[[0, 60], ::12].ravel() == approx(expected[f"features_{side}"], abs=1e-3)
    assert transformer.imagenet(tokens[0])[[13088, 13180, 19367]] == approx(expected[f"imagenet_{side}"], rel=1e-3)


def test_accuracy_on_web_photos_and_lookalikes(fruit_network, public, gdlab):
    apple, banana, other = (
        labels(gdlab("classify", *(public / folder).rglob("*.jpg"), "--json")[1])
        for folder in ("web/apple", "web/banana", "lookalikes/test")
    )
    fruit = len(apple) + len(banana)
    assert apple.count("apple") + banana.count("banana") >= 0.95 * fruit
    assert apple.count("banana") + banana.count("apple") <= 0.01 * fruit
    assert other.count(None) >= 0.97 * len(other)


def test_other_produce_is_named_and_nothing_else_is(fruit_network, public, gdlab):
    files = [public / "web/other" / f"{name}.jpg" for name in ("pineapple", "bikini", "academic_gown", "zebra")]
    notes = [result["note"] for result in gdlab("classify", *files, "--json")[1]]
    assert notes[0] == "Not an apple or a banana. It looks like a pineapple."
    assert notes[1:] == ["It does not look enough like an apple or a banana."] * 3


def test_a_small_fruit_gets_a_closer_look(fruit_network, public):
    room = Image.open(public / "web/other/laptop.jpg").resize((640, 480))
    assert fruit_verdict(fruit_network.features(room)).label is None
    apple = cut_out(Image.open(DRAWINGS[0])).resize((80, 80))
    room.paste(apple, (500, 350), apple)
    part = spot(fruit_network.transformer.forward(room)[1:], fruit_network.spotter, room)
    assert 80 <= part.width < 300 and fruit_verdict(fruit_network.features(room)).label == "apple"


def test_blank_pictures_and_documents_are_not_sure(fruit_network, gdlab, tmp_path):
    for colour in ("white", "black", "grey", "red", "yellow", "green", "orange"):
        Image.new("RGB", (300, 200), colour).save(tmp_path / f"{colour}.png")
    page = Image.new("RGB", (400, 500), "white")
    ImageDraw.Draw(page).text((20, 20), "new = old - rate x gradient\n" * 20, "black", font_size=20)
    page.save(tmp_path / "page.png")
    Image.new("RGB", (1, 900)).save(tmp_path / "thin.png")
    assert labels(gdlab("classify", tmp_path, "--json")[1]) == [None] * 9


def test_a_bad_file_does_not_stop_the_others(fruit_network, gdlab, tmp_path):
    (tmp_path / "bad.jpg").write_text("no")
    status, results, err = gdlab("classify", tmp_path / "bad.jpg", DRAWINGS[1], "--json")
    assert status == 1 and "bad.jpg: This is not a picture" in err
    assert set(results[0]) == {"file", "error"} and results[1]["label"] == "banana"


def test_without_weights_only_pictures_like_the_lessons_are_named(public, gdlab, monkeypatch, tmp_path):
    monkeypatch.setattr(FOR_FRUIT, "network", None)
    monkeypatch.setenv("GDLAB_WEIGHTS", str(tmp_path))
    lesson = sorted((public / "lesson").glob("*.jpg"))
    status, results, err = gdlab("classify", *lesson, *DRAWINGS, public / "shop/test/banana", "--json")
    assert (status, err.count("unavailable")) == (0, 1)
    assert labels(results) == ["apple", "banana"] * 2 + [None] * 44


def test_the_comparison():
    measured = dict(np.load(ROOT / "assets" / "comparison.npz"))
    green, learned = (examine(measured, kind, ("white",), 20) for kind in ("green", "features"))
    assert green["white"].accuracy > 0.8 and green["shop"].mistakes(1) == (44, 44)
    assert learned["shop"].accuracy > 0.95
