"""The Agreement page, and downloading the charts and tables of any results page."""

import csv
import io
import random
import re
from xml.etree import ElementTree

import pytest
from sklearn.metrics import cohen_kappa_score

from agreement import Coefficient
from annotation_app.domain import agreement_details, demo, results
from annotation_app.domain.analysis import AGREEMENT
from annotation_app.models import Study
from proxy_tasks.analysis import Chart, Estimate, Finding, Share
from proxy_tasks.corpora.tables import read_table
from proxy_tasks.registry import task_type
from proxy_tasks.table_files import Passage, latex_text, to_csv, to_latex
from tests.app.results_pages import blocks, downloaded, table, visit

ATTACKS = ["=1+1", "<script>alert(1)</script>", r"\input{x}", "$x^2$ & 5% #_~"]
VOTES = {"ann": "AAABBBAB", "bob": "AABBBBAA", "cyd": "AAABBAAB"}


@pytest.fixture
def admin(signed_in):
    return signed_in("admin", True)


def answered(files, votes, **config):
    """A study in which each annotator gave these labels to the items in turn. None is no answer."""
    study = files.study(max(map(len, votes.values())), **config)
    text = io.StringIO()
    given = [(n, name, one) for name, labels in votes.items() for n, one in enumerate(labels, 1) if one]
    csv.writer(text).writerows([("item", "annotator", "label"), *given])
    files.load(study, "answers", text.getvalue())
    return study


def test_the_matrix_counts_pairs_of_answers_and_each_pair_of_people_has_its_kappa(files):
    study = answered(files, VOTES)
    # Three items are unanimous for A and two for B. One splits two to one for A, and two for B.
    assert table(study, AGREEMENT, "Confusion matrix") == [["A", 3 * 3 + 1, 6], ["B", 6, 2 * 3 + 2]]
    pairs = table(study, AGREEMENT, "Pairs of annotators")
    assert [row[3] for row in pairs] == sorted(row[3] for row in pairs) and len(pairs) == 3
    for first, second, shared, kappa in pairs:
        assert (shared, kappa) == (8, pytest.approx(cohen_kappa_score([*VOTES[first]], [*VOTES[second]])))
    assert [row[:2] for row in table(study, AGREEMENT, "By label")] == [["A", 13], ["B", 11]]


def test_the_trend_follows_the_order_of_the_answers_and_not_of_the_items(files):
    study = files.study(100)
    careful = [(n, name, "AB"[n % 2]) for n in range(51, 101) for name in "pq"]
    careless = [(n, name, "AB"[n // step % 2]) for n in range(1, 51) for name, step in (("p", 1), ("q", 2))]
    files.load(
        study,
        "answers",
        "item,annotator,label\n" + "".join(f"{n},{by},{one}\n" for n, by, one in careful + careless),
    )
    values = [row[2].value for row in table(study, AGREEMENT, "Over time")]
    assert values[:2] == [1, 1] and max(values[2:]) < 0.2


def test_an_adaptive_study_is_judged_on_each_items_first_answers(files, admin):
    study = answered(files, {"p": "ABAB", "q": "ABAB", "late": "BABA"}, redundancy=2, most_answers=5)
    assert table(study, AGREEMENT, "Confusion matrix") == [["A", 2, 0], ["B", 0, 2]]
    assert "first 2 answers" in blocks(study, AGREEMENT, Finding)[0].text
    assert downloaded(admin, study, AGREEMENT, csv="Confusion matrix") == "Label,A,B\nA,2,0\nB,0,2\n"


@pytest.mark.parametrize("task", ["custom", "possession", "genericity-predicates", "supersense"])
def test_every_kind_of_question_has_its_charts_and_tables(admin, task):
    demo.load_study(task_type(task))
    study = Study.objects.get()
    for question in results.up_to_date(study).report["questions"]:
        titles = [chart.title for chart in blocks(study, AGREEMENT, Chart, question=question)]
        assert titles[:2] == ["Agreement by label", "What is confused with what"], question
        assert table(study, AGREEMENT, "Pairs of annotators", question=question)
        assert admin.get(f"/studies/{study.slug}/agreement/", {"question": question}).status_code == 200


@pytest.mark.parametrize(
    ("votes", "said"),
    [({"p": "AB"}, "only one annotator"), ({"p": "AA", "q": "AA"}, "Only one category")],
)
def test_undefined_agreement_says_why(files, admin, votes, said):
    assert said in visit(admin, answered(files, votes), AGREEMENT)[0]


def test_a_large_study_shows_part_of_a_table_and_downloads_all_of_it(files, admin):
    labels, chance = [f"L{n}" for n in range(150)], random.Random(0)
    votes = {f"w{w}": [None] * 300 for w in range(100)}
    for item in range(300):
        for team_mate in range(2):
            votes[f"w{item % 50 * 2 + team_mate}"][item] = labels[item // 2 + chance.randint(-1, 0)]
    study = answered(files, votes, labels=labels)
    used = len({label for given in votes.values() for label in given} - {None})
    for title, whole in {"By label": 150, "Confusion matrix": used, "Pairs of annotators": 50}.items():
        assert len(table(study, AGREEMENT, title)) <= 20
        assert len(downloaded(admin, study, AGREEMENT, csv=title).splitlines()) == 1 + whole
        assert downloaded(admin, study, AGREEMENT, tex=title).count(" \\\\\n") == 3 + whole


def test_pairs_are_limited_to_the_busiest_where_everyone_meets_everyone(files, monkeypatch):
    monkeypatch.setattr(agreement_details, "STEPS_IN_A_REFRESH", 6 * 10)
    votes = {f"w{n}": "ABABABABAB" if n < 4 else "AB" for n in reversed(range(70))}
    pairs = table(answered(files, votes), AGREEMENT, "Pairs of annotators")
    assert len(pairs) == 6 and {name for row in pairs for name in row[:2]} == {"w0", "w1", "w2", "w3"}


def test_a_tasks_paged_table_downloads_whole(admin, monkeypatch):
    demo.load_study(task_type("genericity-arguments"))
    study = Study.objects.get()
    at_once = downloaded(admin, study, "scores", csv="Items")
    monkeypatch.setattr("proxy_tasks.analysis.ROWS_ON_A_PAGE", 2)
    monkeypatch.setattr("proxy_tasks.analysis.ROWS_IN_A_PART", 7)
    assert downloaded(admin, study, "scores", csv="Items", page=2) == at_once
    rows = list(csv.DictReader(io.StringIO(at_once)))
    assert len({row["Id"] for row in rows}) == len(rows) == study.results.report["items_answered"]
    assert rows[0]["Text (highlighted)"] in rows[0]["Text"] and float(rows[0]["Kind (standard error)"]) > 0


def test_markup_stays_text_and_downloads_name_nobody(files, admin):
    study = answered(files, {f"{one} Smith": ATTACKS * 3 for one in ATTACKS}, labels=ATTACKS)
    page, charts = visit(admin, study, AGREEMENT)
    assert "<script>alert" not in page and "=1+1 Smith" in page and "=1+1 Smith" in charts[2]

    matrix = downloaded(admin, study, AGREEMENT, csv="Confusion matrix")
    assert matrix.startswith("Label,'=1+1,") and "\n'=1+1," in matrix
    assert [row.cells["Label"] for row in read_table(files.write(matrix), ["Label"])] == ATTACKS
    latex = downloaded(admin, study, AGREEMENT, tex="Confusion matrix")
    assert r"\textbackslash{}input\{x\} & " in latex and r"\input" not in latex

    drawing = downloaded(admin, study, AGREEMENT, svg="Agreement between annotators")
    assert not ElementTree.fromstring(drawing).findall(".//{*}script")
    tables = [downloaded(admin, study, AGREEMENT, **{kind: "Pairs of annotators"}) for kind in ("csv", "tex")]
    for file in (drawing, *tables):
        assert "Smith" not in file and len(set(re.findall(r"anon-\w{12}", file))) == 4
    assert study.audit.filter(action="exported", actor="admin").count() == 5


@pytest.mark.filterwarnings("ignore:Glyph")
def test_a_chart_downloads_as_pdf_unless_no_font_has_its_letters(files, admin):
    study = answered(files, {"p": ["$Ω$", "\U0010fffd"], "q": ["$Ω$", None]}, labels=["$Ω$", "\U0010fffd"])
    results.up_to_date(study)
    response = admin.get("/studies/study/agreement/", {"pdf": "What is confused with what"})
    content = response.getvalue()
    assert content.startswith(b"%PDF") and b"/FontFile2" in content and b"/Type3" not in content
    assert "study-what-is-confused-with-what.pdf" in response["Content-Disposition"]

    files.load(study, "answers", "item,annotator,label\n2,q,\U0010fffd\n")
    results.up_to_date(study)
    refused = admin.get("/studies/study/agreement/", {"pdf": "What is confused with what"}, follow=True)
    assert "Download the chart as SVG" in refused.text


def test_a_download_that_the_page_lacks_is_explained(files, admin):
    study = answered(files, VOTES)
    assert "no results yet" in admin.get("/studies/study/agreement/?csv=By label", follow=True).text
    results.up_to_date(study)
    assert "no chart called" in admin.get("/studies/study/agreement/?pdf=By label", follow=True).text


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("^^5cinput", r"\textasciicircum{}\textasciicircum{}5cinput"),
        ("[1cm] *", "{[}1cm] {*}"),
        ("a\n\nb\x00--c", "a b -{}-c"),
        ("} % & #1 _ $", r"\} \% \& \#1 \_ \$"),
    ],
)
def test_latex_prints_text_as_it_reads(text, escaped):
    assert latex_text(text) == escaped


def test_figures_are_whole_in_csv_and_rounded_in_latex():
    columns = ["x", "x", "κ", "score"]
    rows = [
        [Passage("a 5% cut", [(2, 4)]), None, Coefficient(None, reason="none"), float("nan")],
        [Passage("b", []), Share(0.125), Coefficient(-0.256, -0.5, 0.1), Estimate(1.0, 0.25)],
    ]
    assert b"".join(to_csv(columns, rows)).decode().splitlines() == [
        "x,x (highlighted),x_,κ,κ (low),κ (high),score,score (standard error)",
        "a 5% cut,5%,,,,,,",
        "b,,0.125,-0.256,-0.5,0.1,1.0,0.25",
    ]
    latex = b"".join(to_latex("T", columns, rows)).decode()
    assert r"a \textbf{5\%} cut & " in latex
    assert r"b & 12.5\% & $-$0.26 ($-$0.50 to 0.10) & 1.00 $\pm$ 0.25 \\" in latex
