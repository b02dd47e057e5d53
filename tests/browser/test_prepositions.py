"""Both preposition pipelines in Chromium, to a downloaded label.

The reference is model-labelled, and the annotators' answers are simulated.
"""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_annotation_page import PHONE, Annotator
from tests.live import accessibility_violations
from tests.services import wait_until

REFERENCE = {
    "The ferry stops [in] winter.": "Time|Time",
    "He dozed [during] the sermon.": "Time|Time",
    "Bats hunt [during] the night.": "Time|Time",
    "The flour is [in] the pantry.": "Locus|Locus",
    "A wasp buzzed [inside] the jar.": "Locus|Locus",
    "We sheltered [inside] the mill.": "Locus|Locus",
    "She whisked it [with] a fork.": "Instrument|Instrument",
    "I fixed it [with] wire.": "Instrument|Instrument",
    "They sang [about] the sea.": "Topic|Topic",
    "We quarrelled [about] maps.": "Topic|Topic",
    "He rowed [to] the island.": "Goal|Goal",
    "Take it [to] the shed.": "Goal|Goal",
}
LABELS = {text.replace("[", "").replace("]", ""): label for text, label in REFERENCE.items()}


def treebank(*sentences):
    """CoNLL-U for sentences of a pronoun, a verb, a preposition and a name."""
    shape = [("PRON", 2, "nsubj"), ("VERB", 0, "root"), ("ADP", 4, "case"), ("PROPN", 2, "obl")]
    lines = []
    for number, sentence in enumerate(sentences, 1):
        lines.append(f"# sent_id = s{number}")
        for index, (word, (tag, head, relation)) in enumerate(zip(sentence.split(), shape, strict=True), 1):
            lines.append(f"{index}\t{word}\t{word.lower()}\t{tag}\t_\t_\t{head}\t{relation}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"


@pytest.fixture(scope="module")
def reference(site):
    rows = [
        {"id": f"r{n}", "text": text, "start": marked.index("["), "end": marked.index("]") - 1}
        | {"supersense": LABELS[text]}
        for n, (marked, text) in enumerate(zip(REFERENCE, LABELS, strict=True))
    ]
    site.study("prep-reference", "supersense", rows, config='encoder = ""')
    return "prep-reference"


class Lead:
    """An admin, on the pages of a new study of these sentences."""

    def __init__(self, site, page, task, sentences, *options):
        self.page, slug = page, f"prep-{task}"
        site.run("create_study", slug, "--task", task, *options)
        site.sign_in(page, f"{slug}-lead")
        page.goto(f"{site.url}/studies/{slug}/import/")
        page.get_by_label("Files", exact=True).set_input_files(
            site.write(f"{slug}.conllu", treebank(*sentences))
        )
        page.get_by_role("button", name="Upload").click()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text(f"{len(sentences)} items added")).to_be_visible()

    def open(self, *tabs):
        for tab in tabs:
            with self.page.expect_navigation():
                self.page.get_by_role("navigation", name="Study").get_by_role("link", name=tab).click()

    def invite(self, count):
        self.open("People")
        self.page.get_by_label("number of unnamed links").fill(str(count))
        self.page.get_by_role("button", name="Make links").click()
        return [self.page.get_by_label(f"Link for Annotator {n + 1}").input_value() for n in range(count)]

    def act(self, title):
        """Run an action, and go to the study that it leads to."""
        self.open("Gold", "Actions")
        self.page.get_by_role("button", name=title).click()
        onward = self.page.get_by_role("link", name="Open that study")
        onward.wait_for()
        self.check_page()
        onward.click()

    def read_results(self, tab, words):
        """Results pages show the latest scoring, which the worker may still be catching up with."""
        wait_until(lambda: self.open("Results", tab) or self.page.get_by_text(words).count(), words, 60)

    def download(self, format_name):
        self.open("Gold", "Export")
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=f"Gold labels and scores as {format_name}").click()
        return download.value.path().read_text("utf-8").splitlines()

    def gold(self, *columns):
        return [
            tuple(row[column] for column in columns) for row in map(json.loads, self.download("JSON Lines"))
        ]

    def check_page(self):
        for scheme, width in (("dark", 360), ("light", 1280)):
            self.page.emulate_media(color_scheme=scheme)
            self.page.set_viewport_size({"width": width, "height": 800})
            assert accessibility_violations(self.page) == []
            assert self.page.evaluate("document.documentElement.scrollWidth") <= width


def test_written_substitutes_are_ticked_and_become_supersenses(site, new_page, reference):
    sentences = ["We sailed in August", "They live in Bergen"]
    options = ("--reference", reference, "--redundancy", 1)
    lead = Lead(site, new_page(), "substitute-generation", sentences, *options)
    writer = Annotator(new_page(), *lead.invite(1))
    writer.send("D u r i n g Tab b a n a n a Enter")
    writer.send("i n s i d e Tab w i t h i n Enter")
    writer.reach("done")

    lead.act("Build the selection study")
    lead.open("Settings")
    listed = lead.page.get_by_label("Substitutes to offer")
    expect(listed).to_have_value("in: banana, during, inside, within")
    listed.fill("in: during, inside, throughout, within")
    with lead.page.expect_navigation():
        lead.page.get_by_role("button", name="Save", exact=True).click()

    ticker = Annotator(new_page(), *lead.invite(1))
    # The two targets, and one instance from the reference.
    for _ in range(3):
        offered = ticker.page.locator(".option > span").all_text_contents()
        assert sorted(offered) == ["Nothing fits", "during", "inside", "throughout", "within"]
        text = ticker.text.text_content()
        is_time = text == sentences[0] or LABELS.get(text) == "Time|Time"
        ticker.send(f"{1 + offered.index('during' if is_time else 'inside')} Enter")
    ticker.reach("done")

    lead.read_results("Substitutes", "2 of 2 answered targets have an inferred supersense")
    lead.check_page()
    assert lead.gold("text", "supersense") == [(sentences[0], "Time|Time"), (sentences[1], "Locus|Locus")]


def vote(annotator, place):
    """Pick the nth sentence in alphabetical order, or none for 0, and return the label that it lends."""
    shown = annotator.page.locator(".option.sentence > span").all_text_contents()
    picked = [None, *sorted(shown)][int(place)]
    annotator.send(f"{[None, *shown].index(picked)} Enter")
    return LABELS.get(picked)


def await_work(annotator):
    """A waiting page asks again only every ten seconds, so it is reloaded instead."""

    def has_item():
        if annotator.body.get_attribute("data-state") == "waiting":
            annotator.page.reload()
            annotator.send("")
        return annotator.body.get_attribute("data-state") == "item"

    wait_until(has_item, "a second round", 60)


def test_neighbours_lend_labels_in_two_rounds_and_an_expert_settles_the_rest(site, new_page, reference):
    agreed, tied, hard = sentences = ["We sailed in August", "They live in Bergen", "She confided in Tom"]
    config = site.write("prep-neighbors.toml", f'reference = "{reference}"\nredundancy = 2\nshown = 2')
    lead = Lead(site, new_page(), "neighbor-selection", sentences, "--config", config)
    study, pages = lead.page.url.removesuffix("items/"), [new_page(), new_page(**PHONE)]
    crowd = [Annotator(page, link) for page, link in zip(pages, lead.invite(2), strict=True)]

    lent = {}
    for keys in ({agreed: "11", tied: "12", hard: "00"}, {tied: "33", hard: "00"}):
        for index, annotator in enumerate(crowd):
            for _ in keys:
                await_work(annotator)
                text = annotator.text.text_content()
                lent[text] = vote(annotator, keys[text][index])

    lead.read_results("Rounds", "1 target awaits an expert")
    lead.check_page()
    lead.act("Send to experts")
    expert = Annotator(new_page(), *lead.invite(1))
    expect(expert.text).to_have_text(hard)
    expert.send("r e c i p Tab l o c u s Enter Enter")
    expert.reach("done")

    lead.page.goto(study)
    lead.read_results("Rounds", "3 of 3 answered targets have a supersense")
    expected = [(lent[agreed], "first round"), (lent[tied], "second round"), ("Recipient|Locus", "expert")]
    assert lead.gold("supersense", "supersense_stage") == expected
    words = [line.split("\t") for line in lead.download("CoNLL-U-Lex")]
    assert ["\t".join(word[:10]) for word in words] == treebank(*sentences).splitlines()
    assert [word[13:15] for word in words if word[1:2] == ["in"]] == [
        [f"p.{name}" for name in label.split("|")] for label, _ in expected
    ]
