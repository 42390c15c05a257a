"""Pictures and models in a real browser: nothing is lost, and nothing stale passes for current."""

import json
import re
import shutil

import pytest
from conftest import DATA, ROOT, eventually, turned, two_classes, zipped
from playwright.sync_api import expect

from tools import server
from tools.server import wait_until_idle

pytestmark = pytest.mark.usefixtures("network", "fruit_network")
# Lets a test cut the connection, and keep it cut.
CUTTABLE = """window.WebSocket = class extends WebSocket {
  constructor(...given) { super(...given); window.socket = this; if (window.asleep) this.close(); }
}"""


def file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def pictures(name, count, first=0):
    return [file(f"{name}{k}.png", turned(name, 7 * k)) for k in range(first, first + count)]


def give(place, label, files):
    place.get_by_label(label).locator("input[type=file]").set_input_files(files)


def card(page, position):
    return page.locator("[class*='st-key-card-']:has([data-testid=stTextInput])").nth(position)


def button(place, name):
    return place.get_by_role("button", name=re.compile(rf"^(\w+ icon )?{name}$"))


def go(page, name):
    page.get_by_role("link", name=name).first.click()
    wait_until_idle(page)


def train(page, names=("red", "yellow")):
    give(page, "Or a zip", file("set.zip", zipped(two_classes(names=names))))
    button(page, "Train").click()
    expect(button(page, "Download the model")).to_be_visible()
    wait_until_idle(page)
    return page


def downloaded_classes(page, label="Download the model"):
    with page.expect_download() as model:
        button(page, label).click()
    return [one["name"] for one in json.loads(model.value.path().read_text())["classes"]]


def test_class_names_stay_text_and_visitors_apart(visit):
    page = train(visit("teach"), ("red", '![a](b) "c" *e*'))
    expect(page.locator("svg .role-axis-label text", has_text="![a](b)")).to_have_count(2)
    give(page, "Pictures to name", file("new.png", turned("banana", 17)))
    expect(page.get_by_text("Green fraction 0")).to_contain_text("![a](b)")
    go(page, "Photos")
    go(page, "Teach")
    expect(page.get_by_text("Green fraction 0")).to_contain_text("new.png")
    assert visit("teach").get_by_text("8 pictures").count() == 0


def test_long_class_names_can_be_told_apart_on_a_phone(visit):
    page = train(visit("teach", width=390), ("Year 10 red apples from home", "Year 10 red apples from shop"))
    for ending in ("home", "shop"):
        labels = page.locator("svg .role-axis-label text", has_text=ending)
        expect(labels).to_have_count(2)
        assert [label.get_attribute("opacity") for label in labels.all()] == ["1", "1"]


def test_a_reload_keeps_pictures_the_model_and_the_table(visit):
    page = train(visit("teach"))
    go(page, "Your table")
    give(page, "Upload CSV", file("marks.csv", b"x,y\n1,2\n2,3\n3,5\n"))
    expect(page.get_by_text("3 rows used")).to_be_visible()
    for _ in range(2):
        page.reload()
        expect(page.get_by_text("3 rows used")).to_be_visible()
    go(page, "Teach")
    assert downloaded_classes(page) == ["red", "yellow"]


def test_what_is_gone_is_said_to_be_gone(visit):
    page = visit(script="sessionStorage.setItem('gdlab', JSON.stringify({ token: 'from an earlier server' }))")
    expect(page.get_by_text("Your earlier pictures, table or model are gone")).to_be_visible()


@pytest.mark.parametrize("session_seconds", [None, 1])
def test_a_lost_connection_loses_nothing(browser, session_seconds):
    """Even if Streamlit has dropped the session in the meantime."""
    options = [f"--server.disconnectedSessionTTL={session_seconds}"] * bool(session_seconds)
    with server.serve([*server.streamlit_run(), *options]) as (url, _), browser.new_page() as page:
        page.add_init_script(CUTTABLE)
        page.goto(f"{url}/teach")
        train(page).evaluate("window.asleep = true; socket.close()")
        expect(button(page, "Train")).to_be_disabled()
        page.wait_for_timeout(2000)
        page.evaluate("window.asleep = false")
        button(page, "Add a class").click(trial=True, timeout=60_000)
        wait_until_idle(page)
        assert downloaded_classes(page) == ["red", "yellow"]
        button(page, "Add a class").click()
        expect(page.get_by_label("Class name")).to_have_count(3)
        expect(page.get_by_text("yellow · 8 pictures")).to_be_visible()


def test_pictures_added_while_others_are_read_all_arrive(held_server, visit):
    address, let_go = held_server
    page = visit(address=address)
    give(page, "Upload pictures", pictures("apple", 14))
    expect(page.get_by_text("14 pictures to go")).to_be_visible()
    give(page, "Upload pictures", pictures("banana", 1))
    give(page, "Upload pictures", pictures("banana", 2, first=1))
    expect(page.get_by_text("17 pictures to go")).to_be_visible()
    let_go()
    go(page, "Photos")
    go(page, "Lesson")
    expect(page.get_by_text("◆ 17 ·")).to_contain_text("Best answer: banana")
    expect(page.get_by_text("◆ 18 ·")).to_have_count(0)


def test_a_table_arrives_through_a_change_of_page(held_server, visit):
    address, let_go = held_server
    page = visit("table", address=address)
    give(page, "Upload CSV", file("marks.csv", b"x,y\n1,2\n2,3\n3,5\n"))
    expect(page.get_by_text("Reading the table")).to_be_visible()
    go(page, "Photos")
    expect(page.locator("h1")).to_contain_text("Photos")
    let_go()
    go(page, "Your table")
    expect(page.get_by_text("3 rows used")).to_be_visible()


def test_pictures_go_to_the_class_that_they_were_given_to(visit):
    page, held = visit("teach"), []
    page.route("**/upload_file/**", lambda route: held.append(route))  # a slow network
    card(page, 0).get_by_label("Class name").fill("first")  # with no Enter
    give(card(page, 0), "Pictures of this class", pictures("apple", 3))
    card(page, 1).get_by_label("Class name").fill("second")
    page.keyboard.press("Enter")
    expect(page.get_by_text("second · 0 pictures")).to_be_visible()
    expect(page.get_by_role("link", name="Photos")).to_have_css("pointer-events", "none")
    assert eventually(page, lambda: len(held) == 3)
    for route in held:
        route.continue_()
    expect(page.get_by_text("first · 3 pictures")).to_be_visible()
    page.unroute("**/upload_file/**")
    give(card(page, 1), "Pictures of this class", file("loose.zip", zipped(two_classes(count=1))))
    expect(page.get_by_text("second · 2 pictures")).to_be_visible()


def test_an_old_model_is_marked_here_and_on_the_front_page(visit):
    page = train(visit("teach"))
    give(page, "Pictures to name", pictures("banana", 1))
    button(page, "Watch descent on their green fractions").click()
    expect(page.get_by_text("◆ 1 ·")).to_contain_text("Best answer: yellow")
    expect(page.get_by_text("out of date")).to_have_count(0)
    go(page, "Teach")
    button(card(page, 0), "Remove").click()
    expect(page.get_by_text("held-out pictures were named")).to_have_count(0)
    expect(page.get_by_text("Best answer")).to_have_count(1)
    expect(page.get_by_text("The model is out of date.")).to_be_visible()
    assert downloaded_classes(page, "Download the out-of-date model") == ["red", "yellow"]
    go(page, "Lesson")
    expect(page.get_by_text("This data set and its model are out of date")).to_be_visible()
    go(page, "Teach")
    button(page, "Bring it back").click()
    expect(page.get_by_text("held-out pictures were named")).to_be_visible()
    page.get_by_text("More settings").click()
    page.get_by_role("spinbutton", name="Epochs").fill("40")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Press Train again")).to_be_visible()
    button(page, "Train").click()
    expect(button(page, "Download the model")).to_be_visible()
    go(page, "Lesson")
    expect(page.get_by_text("This data set and its model are out of date")).to_be_visible()


def test_a_loaded_model_does_not_destroy_the_trained_one(visit):
    page = train(visit("teach"), ("one", "two"))
    page.get_by_text("Or load a saved model").click()
    give(page, "A model file", DATA / "model_v1.json")
    button(page, "Go back to the trained model").click()
    expect(button(page, "Go back to model_v1.json")).to_be_visible()
    assert downloaded_classes(page) == ["one", "two"]


def test_going_back_during_an_upload_is_not_silent(visit):
    page = visit("photos")
    go(page, "Teach")
    page.route("**/upload_file/**", lambda route: None)
    give(card(page, 0), "Pictures of this class", pictures("apple", 1))
    page.get_by_test_id("stFileChipIconSpinner").wait_for()
    page.wait_for_timeout(600)
    page.go_back()
    expect(page.get_by_text("Some files were still on their way")).to_be_visible()


@pytest.mark.parametrize("width", [1440, 390])
def test_a_second_click_on_remove_does_nothing(visit, width):
    page = visit("teach", width=width)
    button(page, "Load example classes").dblclick()
    expect(page.get_by_text("· 20 pictures")).to_have_count(3)
    expect(page.get_by_text("to go")).to_have_count(0)
    box = button(card(page, 0), "Remove").bounding_box()
    for _ in range(2):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.get_by_text("Removed: apple")).to_be_visible()
        wait_until_idle(page)
    expect(page.get_by_text("· 20 pictures")).to_have_count(2)
    button(page, "Bring it back").click()
    expect(page.get_by_text("· 20 pictures")).to_have_count(3)


def test_one_picture_or_error_can_be_removed_and_a_class_renamed(visit):
    page = visit()
    give(page, "Upload pictures", [*pictures("apple", 2), file("notes.txt", b"no")])
    expect(page.get_by_text("Best answer: apple")).to_have_count(2)
    button(page, "Dismiss").click()
    expect(page.get_by_text("This is not a picture")).to_have_count(0)
    page.wait_for_timeout(600)
    button(page, "Remove").first.dblclick(delay=120)
    expect(page.get_by_text("Best answer")).to_have_text([re.compile("apple0.png")])
    give(page, "Upload pictures", pictures("banana", 1))
    expect(page.get_by_text("Best answer")).to_have_count(2)
    button(page, "Bring back 1 picture").click()
    expect(page.get_by_text("Best answer")).to_have_count(3)

    go(page, "Teach")
    give(page, "Or a zip", DATA / "project.tm")
    button(card(page, 0), "Picture 2").click()
    button(page, "Remove 1 picture").click()
    expect(page.get_by_text("box · 4 pictures")).to_be_visible()
    for typed, kept in (("DISC", "box"), ("crate", "crate")):
        card(page, 0).get_by_label("Class name").fill(typed)
        page.keyboard.press("Enter")
        wait_until_idle(page)
        expect(card(page, 0).get_by_label("Class name")).to_have_value(kept)
    expect(page.get_by_text("crate · 4 pictures")).to_be_visible()


def test_a_folder_joins_classes_of_the_same_name(visit, tmp_path):
    for folder in ("training_set/Apple", "test_set/apple", "test_set/banana"):
        (tmp_path / folder).mkdir(parents=True)
        shutil.copy(ROOT / "assets/apple.png", tmp_path / folder)
    give(page := visit("teach"), "Or a folder", tmp_path)
    expect(page.get_by_text("apple · 2 pictures")).to_be_visible()
    expect(page.get_by_label("Class name")).to_have_count(2)


def test_the_camera_records_bursts_stays_chosen_and_answers_live(visit):
    page = visit("teach")

    def device():
        return page.locator("video").evaluate("(video) => video.srcObject.getVideoTracks()[0].label")

    for position in (0, 1):
        card(page, position).get_by_text("Use the camera").click()
        record = button(card(page, position), "Hold to record")
        expect(record).to_be_enabled()
        if position == 0:
            page.get_by_label("Which camera").select_option(index=1)
        page.wait_for_timeout(1000)
        record.hover()
        page.mouse.down()
        expect(card(page, position).get_by_text(re.compile(r"· ([4-9]|\d\d) pictures"))).to_be_visible()
        page.mouse.up()
        assert device() == "fake_device_1"
    button(page, "Train").click()
    page.get_by_text("Try it with the camera").click()
    expect(page.get_by_text("Live answer")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Class \d: \d+%"))).to_have_count(2)
    assert device() == "fake_device_1"


def test_a_denied_camera_gets_a_message(visit):
    denied = "navigator.mediaDevices.getUserMedia = () => Promise.reject(new DOMException('', 'NotAllowedError'))"
    page = visit("teach", script=denied)
    card(page, 0).get_by_text("Use the camera").click()
    expect(page.get_by_text("The camera was denied")).to_be_visible()
