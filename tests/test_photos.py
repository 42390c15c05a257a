"""The network, the shipped classifier, and teaching your own classes."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from conftest import DATA, ROOT, saved, turned, two_classes, zipped
from PIL import Image, ImageDraw
from pytest import approx

from gdcore import InputError
from gdcore.photos import collections, model_file
from gdcore.photos.ladder import climb
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import teach

DRAWINGS = [ROOT / "assets" / "apple.png", ROOT / "assets" / "banana.png"]


def labels(results):
    return [result["label"] for result in results]


def test_the_network_matches_timm(network, oracles):
    features = network.forward(Image.open(DRAWINGS[1]))
    assert features[::32] == approx(oracles["network"]["features"], abs=1e-4)
    assert network.imagenet(features)[954::-50] == approx(oracles["network"]["imagenet"], rel=1e-3)


def test_the_lessons_fruit_and_our_drawings(network, public, gdlab):
    status, results, _ = gdlab("classify", *DRAWINGS, *sorted((public / "lesson").glob("*.jpg")), "--json")
    assert (status, labels(results)) == (0, ["apple", "banana"] * 2)
    assert results[3]["green"] == approx(0.8807960784313725)


def test_accuracy_on_web_photos(network, public, gdlab):
    apple, banana, other = (
        labels(gdlab("classify", public / "web" / n, "--json")[1]) for n in ("apple", "banana", "other")
    )
    fruit = len(apple) + len(banana)
    assert apple.count("apple") + banana.count("banana") >= 0.92 * fruit
    assert apple.count("banana") + banana.count("apple") <= 0.02 * fruit
    assert other.count(None) >= 0.92 * len(other)


def test_blank_pictures_and_documents_are_not_sure(network, gdlab, tmp_path):
    for colour in ("white", "black", "grey", "red", "yellow", "green", "orange"):
        Image.new("RGB", (300, 200), colour).save(tmp_path / f"{colour}.png")
    page = Image.new("RGB", (400, 500), "white")
    ImageDraw.Draw(page).text((20, 20), "new = old - rate x gradient\n" * 20, "black", font_size=20)
    page.save(tmp_path / "page.png")
    Image.new("RGB", (1, 900)).save(tmp_path / "thin.png")
    assert labels(gdlab("classify", tmp_path, "--json")[1]) == [None] * 9


def test_a_bad_file_does_not_stop_the_others(network, gdlab, tmp_path):
    (tmp_path / "bad.jpg").write_text("no")
    status, results, err = gdlab("classify", tmp_path / "bad.jpg", DRAWINGS[1], "--json")
    assert status == 1 and "bad.jpg: This is not a picture" in err
    assert set(results[0]) == {"file", "error"} and results[1]["label"] == "banana"


def test_without_weights_only_pictures_like_the_lessons_are_named(public, gdlab, monkeypatch, tmp_path):
    monkeypatch.setenv("GDLAB_WEIGHTS", str(tmp_path))
    lesson = sorted((public / "lesson").glob("*.jpg"))
    status, results, err = gdlab("classify", *lesson, *DRAWINGS, public / "shop/test/banana", "--json")
    assert (status, err.count("unavailable")) == (0, 1)
    assert labels(results) == ["apple", "banana"] * 2 + [None] * 44


def test_the_ladder():
    measured = dict(np.load(ROOT / "assets" / "ladder.npz"))
    green, learned = (climb(measured, rung, ("white",), 20) for rung in ("green", "features"))
    assert green["white"].accuracy > 0.8 and green["shop"].mistakes(1) == (44, 44)
    assert learned["shop"].accuracy > 0.95


def test_ten_photos_of_three_fruits(network, public):
    def photos(folder, kind):
        return [Photo.of("", path, network) for path in sorted((public / folder).glob(f"*/{kind}*"))]

    kinds = ("Banana", "Royal-Gala", "Satsumas")
    teaching = teach({kind: photos("shop/train", kind)[:10] for kind in kinds}, network)
    right = [teaching.classifier.verdict(p.features, network).label == k for k in kinds for p in photos("shop/test", k)]
    assert np.mean(right) >= 0.95 and "too few to tell" in teaching.summary
    stranger = Photo.of("", public / "web/other/airship.jpg", network)
    assert teaching.classifier.verdict(stranger.features, network).label is None


def test_copies_never_sit_on_both_sides(network):
    classes = {"apple": [], "banana": []}
    for name, photos in classes.items():
        for angle in range(0, 320, 80):
            image = Image.open(ROOT / "assets" / f"{name}.png").rotate(angle, fillcolor="white")
            copies = (saved(image), saved(image), saved(image.resize((150, 150)), "JPEG", quality=50))
            photos += [Photo.of(f"{name} {angle}", copy, network) for copy in copies]
    teaching = teach(classes, network)
    assert (teaching.copies, len(teaching.trials)) == (16, 2)


def test_a_zip_and_a_folder_train_the_same_model(network, gdlab, tmp_path):
    files = two_classes() | {"set/red/bad.jpg": b"no", "set/.DS_Store": b"x", "__MACOSX/set/red/._0.png": b"x"}
    (tmp_path / "set.zip").write_bytes(zipped(files))
    for name, data in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for source in ("set", "set.zip"):
        status, report, _ = gdlab("train", tmp_path / source, "--out", tmp_path / f"{source}.json", "--json")
        assert (status, report["classes"], len(report["skipped"])) == (0, {"red": 8, "yellow": 8}, 1)
    assert (tmp_path / "set.json").read_text() == (tmp_path / "set.zip.json").read_text()
    (tmp_path / "new.png").write_bytes(turned("banana", 17))
    assert labels(gdlab("classify", tmp_path / "new.png", "--model", tmp_path / "set.json", "--json")[1]) == ["yellow"]


def test_training_refuses_what_it_cannot_use(gdlab, tmp_path, monkeypatch):
    path = tmp_path / "set.zip"
    monkeypatch.setattr(collections, "MAX_PICTURES", 3)
    for data, message in (
        (b"text", "not a folder or a zip"),
        (zipped({"a/1.png": b"x"}), "two or more classes"),
        (zipped({f"a/{k}.png": b"x" for k in range(4)}), "The limit is 3 pictures"),
    ):
        path.write_bytes(data)
        status, _, err = gdlab("train", path, "--out", tmp_path / "model.json")
        assert status == 1 and message in err and not (tmp_path / "model.json").exists()


def test_a_version_1_model_opens_whole(network, gdlab):
    path = DATA / "model_v1.json"
    assert model_file.dumps(model_file.load(path)) == path.read_text()
    assert labels(gdlab("classify", *DRAWINGS, "--model", path, "--json")[1]) == ["red", "yellow"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model: model.update(version=2), "version 2, newer"),
        (lambda model: model.update(format="other"), "not a Gradient Descent Lab model"),
        (lambda model: model.update(network="other"), "not made for the network"),
        (lambda model: model.pop("classes"), "'classes' is missing"),
        (lambda model: model["classes"].pop(), "two or more"),
        (lambda model: model["classes"][0]["weights"].pop(), "weights must be 1024 finite"),
        (lambda model: model["classes"][0].update(bias=float("nan")), "bias must be a finite"),
        (lambda model: model["classes"][0].update(imagenet_classes=[1000]), "from 0 to 999"),
        (lambda model: model["classes"][0].update(name=3), "no readable name"),
    ],
)
def test_damaged_models_are_explained(damage, message):
    model = json.loads((DATA / "model_v1.json").read_text())
    damage(model)
    with pytest.raises(InputError, match=message):
        model_file.load(json.dumps(model).encode())


def test_a_model_cut_short():
    with pytest.raises(InputError, match="damaged"):
        model_file.load((DATA / "model_v1.json").read_bytes()[:500])


@pytest.mark.parametrize(
    "names",
    [("a/1", "b/1"), ("set/a/1", "set/b/deep/1"), ("set/train/a/1", "set/Test/b/1"), ("a/front/1", "b/front/1")],
)
def test_which_folders_are_classes(names):
    assert collections.class_names([collections.Entry(name, 0, bytes) for name in names]) == ["a", "b"]


def test_class_names_may_hold_any_script():
    name = "果物 \U0001f469\u200d\U0001f33e"
    text = (DATA / "model_v1.json").read_text().replace('"red"', json.dumps(name))
    assert model_file.load(text.encode()).classes == [name, "yellow"]


def test_offline_with_an_empty_cache_says_so_once(tmp_path):
    environment = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    environment.pop("GDLAB_WEIGHTS", None)
    command = [sys.executable, "-m", "gdlab", "classify", *DRAWINGS, "--json"]
    done = subprocess.run(command, env=environment, cwd=ROOT, capture_output=True, text=True, check=True)
    assert labels(json.loads(done.stdout)) == ["apple", "banana"] and done.stderr.count("could not be downloaded") == 1
