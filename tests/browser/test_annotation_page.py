"""Each task, completed on the annotation page by keyboard and by touch, and found in the export."""

import io
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.live import accessibility_violations

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}

EVERY_KIND = f"""
[[questions]]
kind = "choice"
name = "room"
prompt = "Which room is {{target}} in?"
options = {[f"room {number}" for number in range(150, 0, -1)]}

[[questions]]
kind = "multi_choice"
name = "senses"
prompt = "How could you notice it?"
options = ["sight", "sound", "smell", "touch"]

[[questions]]
kind = "scale"
name = "size"
prompt = "How big is it?"
minimum = 0
maximum = 100

[[questions]]
kind = "judgement"
name = "alive"
prompt = "Is it alive?"

[[questions]]
kind = "duration"
name = "stay"
prompt = "How long will it be there?"

[[questions]]
kind = "phrases"
name = "synonyms"
prompt = "What else could you call it?"
most = 3

[[questions]]
kind = "scale"
name = "mood"
prompt = "How cheerful is the sentence?"
minimum = -3
maximum = 3
required = false
"""


class Annotator:
    """Someone at the annotation page, past the instructions that open on their first item."""

    def __init__(self, page, url):
        self.page, self.body, self.text = page, page.locator("body"), page.locator("#text")
        page.goto(url)
        self.begin()

    def begin(self):
        self.page.get_by_role("button", name="Continue").wait_for()
        self.press("Escape")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def reach(self, state):
        expect(self.body).to_have_attribute("data-state", state)

    def send(self, keys):
        """Press keys that end in a request, and wait until the page takes input again."""
        self.press(keys)
        self.page.locator("body:not([data-state=saving], [data-state=loading])").wait_for()

    def question(self, name):
        return self.page.locator(f"fieldset[name={name}]")

    def tap_option(self, name, label):
        self.question(name).get_by_text(label, exact=True).tap()

    def tap_stop(self, name, index, stops=10):
        track = self.question(name).get_by_role("slider")
        track.tap(position={"x": track.bounding_box()["width"] * (index + 0.5) / stops, "y": 18})

    def tap_bound(self, label, number, unit):
        bound = self.page.locator(".bound", has_text=label)
        bound.get_by_label(label).tap()
        self.page.keyboard.insert_text(number)
        bound.get_by_role("button", name=unit).tap()

    def tap_submit(self):
        assert self.page.evaluate("document.documentElement.scrollWidth") == 360
        self.page.get_by_role("button", name="Submit").tap()
        self.reach("done")

    def check_accessibility(self):
        for scheme in ("light", "dark"):
            self.page.emulate_media(color_scheme=scheme)
            assert accessibility_violations(self.page) == []

    def script_and_style(self):
        """The size in bytes of each file that the page has loaded, by name."""
        loaded = self.page.evaluate("performance.getEntriesByType('resource').map(entry => entry.toJSON())")
        sizes = {entry["name"].rpartition("/")[2]: entry["decodedBodySize"] for entry in loaded}
        return {name: size for name, size in sizes.items() if name.endswith((".js", ".css"))}


def at_keyboard_and_phone(new_page, invitations):
    first, second = invitations
    return Annotator(new_page(), first["url"]), Annotator(new_page(**PHONE), second["url"])


def exported(site, slug):
    """Each answer's filled columns, in the order in which the answers were given."""
    return [
        {
            name: value
            for name, value in row.items()
            if value is not None and name not in ("item", "annotator")
        }
        for row in site.export(slug, "answers")
    ]


def test_choice_with_an_optional_confidence(site, new_page):
    items = [{"id": "1", "text": "The soup was cold, but the bread was wonderful."}]
    config = 'labels = ["pleased", "mixed", "cross"]\nask_confidence = true'
    people = site.study("page-choice", "choice", items, config=config, annotators=2)
    keyboard, phone = at_keyboard_and_phone(new_page, people)

    keyboard.send("2 0 Enter")
    phone.tap_option("label", "cross")
    phone.tap_stop("confidence", 3, stops=5)
    phone.page.get_by_role("button", name="Clear").tap()
    phone.tap_submit()

    assert exported(site, "page-choice") == [{"label": "mixed", "confidence": 0}, {"label": "cross"}]


def test_custom_task_with_every_kind_of_question(site, new_page):
    items = [{"id": "1", "text": "A moth circled the lamp.", "target": "moth"}]
    people = site.study("page-custom", "custom", items, config=EVERY_KIND, annotators=2)
    keyboard, phone = at_keyboard_and_phone(new_page, people)
    expect(keyboard.page.locator("#questions :checked, .thumb:visible, [aria-pressed=true]")).to_have_count(0)
    assert 30_000 < sum(keyboard.script_and_style().values()) < 60_000

    keyboard.press("/ r o o m Space 1 Enter  1 2 4 Enter  7 3  6  9 0 s Enter 2 h Enter")
    keyboard.press("b u g Tab p e s t ArrowDown  - 2")
    keyboard.check_accessibility()
    keyboard.send("Enter")

    phone.tap_option("room", "room 77")
    phone.tap_option("senses", "smell")
    phone.tap_option("senses", "None of these")
    phone.tap_stop("size", 50, stops=101)
    phone.tap_stop("alive", 0)
    phone.tap_bound("At least", "1", "day")
    phone.tap_bound("At most", "1,5", "day")
    phone.tap_option("synonyms", "Nothing fits")
    phone.check_accessibility()
    phone.tap_submit()

    assert exported(site, "page-custom") == [
        {"room": "room 1", "senses": ["sight", "sound", "touch"], "size": 73}
        | {"alive": "yes", "alive_confidence": 0, "stay_lower": "90 seconds", "stay_upper": "2 hours"}
        | {"synonyms": ["bug", "pest"], "mood": -2},
        {"room": "room 77", "senses": [], "size": 50}
        | {"alive": "no", "alive_confidence": 4, "stay_lower": "1 day", "stay_upper": "1.5 days"}
        | {"synonyms": []},
    ]


def test_possession_with_a_picture(site, new_page):
    picture = io.BytesIO()
    Image.new("RGB", (300, 200), "teal").save(picture, "PNG")
    with zipfile.ZipFile(site.folder / "page-pictures.zip", "w") as archive:
        archive.writestr("cup.png", picture.getvalue())
    text = "🎁 שלום! Maria took her cup outside."
    item = {"id": "1", "text": text, "possessor": "Maria", "possessee": "cup", "image": "cup.png"}
    site.run("create_study", "page-possession", "--task", "possession")
    site.run("import_items", "page-possession", site.write("page-cup.jsonl", [item]), archive.filename)
    keyboard, phone = at_keyboard_and_phone(new_page, site.run("invite", "page-possession", "--count", 2))

    expect(keyboard.page.locator("#text .possessor, legend .possessor")).to_have_text(["Maria", "Maria"])
    expect(keyboard.text.locator(".possessee")).to_have_text("cup")
    expect(keyboard.page.locator("#image")).to_have_js_property("naturalWidth", 300)
    keyboard.check_accessibility()
    keyboard.send("3 w Enter 2 m o Enter n Enter")

    phone.tap_bound("At least", "5", "minute")
    phone.tap_bound("At most", "10", "year")
    phone.tap_option("co_possession", "Yes")
    phone.tap_submit()

    assert exported(site, "page-possession") == [
        {"lower": "3 weeks", "upper": "2 months", "co_possession": "no"},
        {"lower": "5 minutes", "upper": "10 years", "co_possession": "yes"},
    ]


@pytest.mark.parametrize(
    ("task", "target", "properties"),
    [
        ("genericity-arguments", "lion", ["particular", "kind", "abstract"]),
        ("genericity-predicates", "slept", ["particular", "hypothetical", "dynamic"]),
    ],
)
def test_genericity_takes_three_digits_and_enter(site, new_page, task, target, properties):
    text = "🌙 مساء: the old lion slept."
    item = {"id": "1", "text": text, "target": target, "span": "8-11,16-26", "before": "The herd moved on."}
    keyboard, phone = at_keyboard_and_phone(new_page, site.study(f"page-{task}", task, [item], annotators=2))

    expect(keyboard.text.locator("mark")).to_have_text(target)
    assert "".join(keyboard.text.locator(".span").all_text_contents()) == "thelion slept"
    expect(keyboard.page.get_by_text(item["before"])).to_be_hidden()
    keyboard.press("c")
    expect(keyboard.page.get_by_text(item["before"])).to_be_visible()
    keyboard.send("0 5 2 Enter")

    for name, stop in zip(properties, (0, 5, 8), strict=True):
        phone.tap_stop(name, stop)
    phone.check_accessibility()
    phone.tap_submit()

    assert [
        [(answer[name], answer[f"{name}_confidence"]) for name in properties]
        for answer in exported(site, f"page-{task}")
    ] == [[("yes", 4), ("no", 0), ("no", 3)], [("no", 4), ("yes", 0), ("yes", 3)]]
