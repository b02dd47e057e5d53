"""The genericity results pages, on simulated answers."""

import numpy as np
import pytest
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from annotation_app.domain import importing
from proxy_tasks.analysis import Chart, Estimate, Finding, Share, Table
from proxy_tasks.genericity import pairs_page
from tests.app.builders import rows
from tests.app.results_pages import blocks, table, visit
from tests.tasks.written_parses import as_conllu

PAGES = ("scores", "pairs", "confidence", "bias")
HEADER = "item,annotator,particular,particular_confidence,kind,kind_confidence,abstract,abstract_confidence\n"
ITEMS = 48


def says_particular(annotator, item):
    """Even items are particular. Everyone knows that below 24; above, bo guesses. Yea always says yes."""
    return annotator == "yea" or (item % 3 == 0 if annotator == "bo" and item >= 24 else item % 2 == 0)


def answer(annotator, item):
    yes, confidence = says_particular(annotator, item), 0 if annotator == "yea" else 4 if item < 24 else 1
    return f"{item},{annotator},{yes},{confidence},{not yes},{confidence},{item % 4 < 2},3\n"


@pytest.fixture
def unanswered(files):
    study = files.study(0, task="genericity-arguments")
    files.load(study, "items", "id,text,target\n" + "".join(f"{n},Owl {n},Owl\n" for n in range(ITEMS)))
    return study


@pytest.fixture
def study(files, unanswered):
    given = (answer(annotator, item) for item in range(ITEMS) for annotator in ("ann", "bo", "yea"))
    files.load(unanswered, "answers", HEADER + "".join(given))
    return unanswered


@pytest.fixture
def admin(signed_in):
    return signed_in("admin", admin=True)


def test_the_pages_of_scores_list_every_exported_score_in_order(study):
    gold = {row["id"]: Estimate(row["kind"], row["kind_se"]) for row in rows(study, "gold")}
    listed = [row for page in "123" for row in table(study, "scores", "Items", order="least kind", page=page)]
    assert {row[-1]: row[2] for row in listed} == gold
    assert [row[2].value for row in listed] == sorted(score.value for score in gold.values())
    assert [row[-1] for row in table(study, "scores", "Items", item="7")] == ["7"]
    assert table(study, "scores", "Items", order="least kind", page="9" * 5000) == listed[40:]


def test_someone_who_always_says_yes_is_listed_first_with_their_habits(study):
    name, answers, bias, yes, *confidences = table(study, "bias", "Annotators")[0]
    assert (name, answers, yes, confidences[0]) == ("yea", ITEMS, Share(1), Share(1))
    assert bias > 1
    name, _, bias, *_ = table(study, "bias", "Annotators", property="kind")[0]
    assert (name, bias < -1) == ("yea", True)


def test_kappa_by_confidence_matches_statsmodels_on_the_answers_kept(study):
    def expected(annotators, items):
        votes = [[int(says_particular(annotator, item)) for annotator in annotators] for item in range(items)]
        return pytest.approx(fleiss_kappa(aggregate_raters(votes)[0])), items

    found = [(row[1].value, row[2]) for row in table(study, "confidence", "Agreement by confidence")]
    assert found[0] == expected(["ann", "bo", "yea"], ITEMS)
    assert found[1] == expected(["ann", "bo"], ITEMS)
    assert found[4] == expected(["ann", "bo"], 24)


def test_each_corner_holds_the_sentences_that_belong_there(study):
    number = dict(study.item_set.values_list("id", "key"))
    extremes = table(study, "pairs", "Particular and abstract: the extremes")
    assert {(corner.partition(" ")[2], int(number[text.item]) % 4) for corner, text in extremes} == {
        ("both high", 0),
        ("abstract only", 1),
        ("particular only", 2),
        ("both low", 3),
    }
    gold = rows(study, "gold")
    r = np.corrcoef(*([row[name] for row in gold] for name in ("particular", "kind")))[0, 1]
    assert blocks(study, "pairs", Finding)[0].figures[0][:2] == ("Particular and kind", f"−{-r:.2f}")


def test_many_items_are_drawn_as_a_density(study, monkeypatch):
    monkeypatch.setattr(pairs_page, "MOST_DOTS", ITEMS - 1)
    assert [len(chart.figure.axes[0].images) for chart in blocks(study, "pairs", Chart)] == [1, 1, 1]


@pytest.mark.parametrize("items", [1, ITEMS])
def test_one_answer_an_item_gives_scores_and_says_why_there_is_no_kappa(files, unanswered, admin, items):
    files.load(unanswered, "answers", HEADER + "".join(answer(f"p{n % 2}", n) for n in range(items)))
    pages = {name: visit(admin, unanswered, name) for name in PAGES}
    assert [len(charts) for _, charts in pages.values()] == [1, 3, 0, 2]
    assert "cannot be measured yet" in pages["confidence"][0]
    assert "No item has two answers" in pages["bias"][0]


def test_a_property_that_nobody_was_asked_is_left_out(files, unanswered, admin):
    given = "".join(f"{n},{name},{n % 2},4\n" for n in range(6) for name in ("ann", "bo"))
    files.load(unanswered, "answers", "item,annotator,kind,kind_confidence\n" + given)
    pages = {name: visit(admin, unanswered, name) for name in PAGES}
    assert [len(charts) for _, charts in pages.values()] == [1, 0, 1, 2]
    assert "agree most on kind" in pages["confidence"][0]


def test_published_scores_alone_are_shown_without_errors_or_annotators(files, admin):
    study = files.study(0, task="genericity-arguments")
    files.write(as_conllu("Owls/NOUN/2/nsubj eat/VERB/0/root mice/NOUN/2/obj"), "tiny.conllu")
    scores = (
        "Split|Annotator.ID|Sentence.ID|Arg.Token|Arg.Span|Is.Particular.Norm|Is.Kind.Norm|Is.Abstract.Norm\n"
        "dev|7|tiny.conllu sent_1|1|1|1.5|-0.25|0.125\ndev|7|tiny.conllu sent_1|3|3|-1|2|0.125\n"
    )
    files.write(scores.replace("|", "\t"), "scores.tsv")
    importing.import_files(study, "corpus", [files.folder])
    assert table(study, "scores", "Items")[0][1:3] == [Estimate(1.5, None), Estimate(-0.25, None)]
    assert len(blocks(study, "pairs", Table)) == 3
    for name, words in zip(
        PAGES, ("Imported scores", "exclude each other", "own answers", "own answers"), strict=True
    ):
        assert words in visit(admin, study, name)[0]


def test_without_answers_no_page_draws_anything(unanswered, admin):
    for name in PAGES:
        page, charts = visit(admin, unanswered, name)
        assert "Nothing to show yet" in page or "own answers" in page
        assert charts == []


def test_an_answer_that_leaves_a_question_out_is_exported_in_the_releases_layout(files, unanswered):
    files.load(unanswered, "answers", HEADER + "1,ann,no,4,,,yes,0\n")
    (row,) = rows(unanswered, "uds-raw")
    assert [row[f"Is.{name}"] or "" for name in ("Particular", "Kind", "Abstract")] == ["False", "", "True"]
