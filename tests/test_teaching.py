"""Teaching your own classes, the collections that they come in, and model files."""

import json
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from conftest import DATA, DRAWINGS, ROOT, labels, saved, turned, two_classes, zipped
from PIL import Image
from pytest import approx

from gdcore import InputError
from gdcore.photos import collections, model_file
from gdcore.photos.classes import class_names
from gdcore.photos.neurons import Recipe
from gdcore.photos.photo import Photo
from gdcore.photos.teaching import teach
from gdlab.server.networks import strangers


def test_ten_photos_of_three_fruits(network, public):
    def photos(folder, kind):
        return [Photo.of("", path, network) for path in sorted((public / folder).glob(f"*/{kind}*"))]

    kinds = ("Banana", "Royal-Gala", "Satsumas")
    teaching = teach({kind: photos("shop/train", kind)[:10] for kind in kinds}, network, strangers())
    right = [teaching.classifier.verdict(p.features, network).label == k for k in kinds for p in photos("shop/test", k)]
    assert np.mean(right) >= 0.95 and "too few to tell" in teaching.summary
    goods = [Photo.of("", path, network) for path in sorted((public / "shop/test/other").glob("[B-R]*"))]
    unwarned = teach({kind: photos("shop/train", kind)[:10] for kind in kinds}, network, strangers()[:0])
    turned_away, without_strangers = (
        np.mean([one.classifier.verdict(p.features, network).label is None for p in goods])
        for one in (teaching, unwarned)
    )
    assert turned_away > without_strangers + 0.1


def drawn(network, name, angles):
    return [Photo.of(name, turned(name, angle), network) for angle in angles]


def test_other_things_mean_not_sure_and_one_class_is_then_enough(network):
    classes = {"fruit": drawn(network, "apple", range(0, 320, 40)), "other THINGS": drawn(network, "banana", [0, 90])}
    classifier = model_file.load(model_file.dumps(teach(classes, network, strangers()).classifier).encode())
    answers = [classifier.verdict(drawn(network, name, [17])[0].features, network) for name in ("apple", "banana")]
    assert classifier.classes == ["fruit"] and [answer.label for answer in answers] == ["fruit", None]


def test_the_recipe_is_followed_and_no_test_is_claimed_without_one(network):
    classes = {name: drawn(network, name, [0, 90]) for name in ("apple", "banana")}
    slow, quick = (teach(classes, network, strangers()[:0], Recipe(7, rate, 99)) for rate in (1e-3, 2))
    assert len(slow.losses) == 7 and slow.losses[0] == approx(np.log(2), abs=1e-3) and quick.losses[-1] < 0.4
    assert "held-out" not in quick.summary and "4 of its own 4" in slow.summary and "own" not in quick.summary
    with pytest.raises(InputError, match="Lower the epochs"):
        teach(classes, network, strangers(), Recipe(30_000, 1, 1))


def test_copies_never_sit_on_both_sides(network):
    classes = {"apple": [], "banana": []}
    for name, photos in classes.items():
        for angle in range(0, 320, 80):
            image = Image.open(ROOT / "assets" / f"{name}.png").rotate(angle, fillcolor="white")
            copies = (saved(image), saved(image), saved(image.resize((150, 150)), "JPEG", quality=50))
            photos += [Photo.of(f"{name} {angle}", copy, network) for copy in copies]
    teaching = teach(classes, network, strangers())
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
    ("files", "classes"),
    [
        ("a/1 b/1", "a b"),
        ("set/a/1 set/b/deep/1 set/notes", "a b -"),
        ("set/train/a/1 set/Test/b/1 set/test/2", "a b -"),
        ("a/front/1 a/back/1 b/front/1", "a a b"),
        ("a/1 a/more/2", "a a"),
        ("training_set/training_set/a/1 test_set/test_set/b/1", "a b"),
        ("x/training_set/a/1 x/test_set/b/1 x/single_prediction/1", "a b -"),
        ("seg_train/a/1 seg_test/b/1 validation/a/2", "a b a"),
        ("train/a/1 train/b/1", "a b"),
        ("train/steam/1 train/diesel/1 bus/1", "train train bus"),
        ("train/Apple/1 test/apple/1 test/APPLE/2 test/b/1", "Apple Apple Apple b"),
        ("box-!-0.jpg disc-!-12.jpg", "box disc"),
        ("1 2", "- -"),
    ],
)
def test_which_folders_are_classes(files, classes):
    assert [name or "-" for name in class_names(files.split())] == classes.split()


def test_a_teachable_machine_project(network, gdlab, tmp_path):
    status, report, _ = gdlab("train", DATA / "project.tm", "--out", tmp_path / "model.json", "--json")
    assert (status, report["classes"], report["skipped"]) == (0, {"box": 5, "disc": 5}, [])


def test_a_zip_from_a_mac():
    name = unicodedata.normalize("NFD", "Äpfel").encode()
    archive = zipped({"#" * len(name) + "/1.png": b"x"}).replace(b"#" * len(name), name)  # with no flag for UTF-8
    assert [entry.name for entry in collections.in_zip(archive)] == ["Äpfel/1.png"]


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_symbolic_links_are_followed_but_not_in_circles(tmp_path):
    for folder in ("set/a", "elsewhere"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "1.png").write_bytes(b"x")
    for link, target in (("set/b", "elsewhere"), ("set/a/up", "set"), ("elsewhere/top", "."), ("set/c", "nothing")):
        (tmp_path / link).symlink_to(tmp_path / target)
    assert [entry.name for entry in collections.in_folder(tmp_path / "set")] == ["a/1.png", "b/1.png"]


def test_too_many_classes_are_refused_before_any_picture_is_read(gdlab, tmp_path, monkeypatch):
    monkeypatch.delattr(Photo, "of")
    (tmp_path / "set.zip").write_bytes(zipped({f"{k}/1.png": b"x" for k in range(51)}))
    status, _, err = gdlab("train", tmp_path / "set.zip", "--out", tmp_path / "model.json")
    assert status == 1 and "51 classes, and the limit is 50" in err


@pytest.mark.skipif(sys.platform == "win32", reason="limits a file's size with `resource`")
def test_out_replaces_only_a_model_and_only_with_a_whole_one(network, gdlab, tmp_path):
    marks, model, old = tmp_path / "marks.csv", tmp_path / "model.json", (DATA / "model_v1.json").read_text()
    marks.write_text("name,mark")
    status, _, err = gdlab("train", DATA / "project.tm", "--out", marks)
    assert status == 1 and "is not a model" in err and marks.read_text() == "name,mark"

    model.write_text(old)
    full_disk = "import resource, sys; from gdlab import cli; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)); "
    command = [sys.executable, "-B", "-c", full_disk + "sys.exit(cli.main())", "train", DATA / "project.tm"]
    done = subprocess.run([*command, "--out", model], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 1 and "is as it was" in done.stderr and model.read_text() == old
    assert sorted(tmp_path.iterdir()) == [marks, model]
    assert gdlab("train", DATA / "project.tm", "--out", model)[0] == 0 and model_file.load(model).classes[0] == "box"


def test_class_names_may_hold_any_script():
    name = "果物 \U0001f469\u200d\U0001f33e"
    text = (DATA / "model_v1.json").read_text().replace('"red"', json.dumps(name))
    assert model_file.load(text.encode()).classes == [name, "yellow"]
