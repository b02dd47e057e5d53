import tarfile

import pytest
from sklearn.metrics import cohen_kappa_score

from annotation_app.domain import answers as stored_answers
from annotation_app.domain import results
from proxy_tasks.analysis import Controls, Finding, Notice, Share
from proxy_tasks.corpora import wordnet
from proxy_tasks.possession import breakdown_page
from tests.app.builders import rows
from tests.app.results_pages import blocks, table, visit
from tests.needs import reference

ITEMS = """id,text,possessee,source
home,We left our home.,home,blog
cup,Washed my cups.,cups,blog
van,Hired a van.,van,tweet
pen,Lost my pen.,pen,tweet
hat,Found a hat.,hat,tweet
"""
ANSWERS = """item,annotator,lower,upper,co_possession
home,ann,6 months,50 years,yes
home,bo,1 year,100 years,yes
cup,ann,1 hour,3 hours,no
cup,bo,1 hour,3 hours,no
van,ann,1 day,3 days,yes
van,bo,2 days,4 days,no
pen,ann,1 minute,5 minutes,no
pen,bo,1 week,3 weeks,no
"""


@pytest.fixture
def study(files):
    study = files.study(0, task="possession")
    files.load(study, "items", ITEMS)
    files.load(study, "answers", ANSWERS)
    return study


@pytest.fixture
def admin(signed_in):
    return signed_in("admin", admin=True)


@pytest.mark.parametrize(
    ("medium_from", "ann", "bo", "shares"),
    [
        ("6 hours", "LSMS", "LSMM", ["33.3%", "33.3%", "33.3%"]),
        ("60 hours", "LSSS", "LSMM", ["50.0%", "0.0%", "50.0%"]),
        ("1 min", "LMMM", "LMMM", ["0.0%", "75.0%", "25.0%"]),
    ],
)
def test_shares_and_kappa_follow_the_cut_offs(study, medium_from, ann, bo, shares):
    (finding,) = blocks(study, "durations", Finding, medium_from=medium_from)
    assert [value for _, value, _ in finding.figures[:3]] == shares
    classes, shared, *_ = table(study, "durations", "Agreement", medium_from=medium_from)
    assert classes[1].value == pytest.approx(cohen_kappa_score(list(ann), list(bo)))
    assert shared[1].value == pytest.approx(cohen_kappa_score(list("YNYN"), list("YNNN")))


def test_only_saving_changes_the_gold(study, admin):
    def van():
        return next(row["duration"] for row in rows(study, "gold") if row["id"] == "van")

    visit(admin, study, "durations", medium_from="1 wk")
    assert van() == "medium"
    admin.post("/studies/study/results/durations/?medium_from=1+wk")
    assert (van(), study.settings["medium_from"]) == ("short", "1 week")
    assert blocks(study, "durations", Controls)[0].controls[0].value == "1 week"


@pytest.mark.parametrize(
    ("typed", "message"), [("soon", "not a length of time"), ("2 years", "must start before long")]
)
def test_a_bad_cut_off_is_explained_and_not_saved(study, admin, typed, message):
    assert message in visit(admin, study, "durations", medium_from=typed)[0]
    response = admin.post(f"/studies/study/results/durations/?medium_from={typed}", follow=True)
    study.refresh_from_db()
    assert "Nothing was saved" in response.text
    assert study.settings["medium_from"] == "6 hours"


def test_the_papers_example_shows_its_overlap_on_both_scales(study, admin):
    page, charts = visit(admin, study, "overlap", item="home")
    assert "overlap by 0.85" in page
    assert "linear scale it is 0.57" in page
    assert [{"ann", "bo"} <= set(lettering) for lettering in charts] == [True, True]


def test_items_are_listed_from_both_ends_and_a_wrong_id_is_explained(study):
    assert table(study, "overlap", "Least agreed")[0][0].text == "pen"
    link, _, overlap = table(study, "overlap", "Most agreed")[0]
    assert (link.parameters, overlap) == ({"item": "cup"}, pytest.approx(1))
    assert "no item “cap”" in blocks(study, "overlap", Controls, item="cap")[0].problem
    assert "Nobody has given" in blocks(study, "overlap", Controls, item="hat")[0].problem


def test_labels_are_broken_down_within_groups_or_over_all_items(study):
    half, third, none = Share(1 / 2), Share(1 / 3), Share(0)
    assert table(study, "breakdown", "Duration, in figures", by="source") == [
        ["blog", 2, half, none, half],
        ["tweet", 1, none, Share(1), none],
        ["All", 3, third, third, third],
    ]
    by_number = table(study, "breakdown", "Duration, in figures", by=breakdown_page.NUMBER, of="all items")
    assert by_number[:2] == [["singular", 2, none, third, third], ["plural", 1, third, none, none]]


def test_wordnet_is_loaded_only_for_its_breakdown_which_says_how_to_install_it(study, admin, monkeypatch):
    loads = []
    monkeypatch.setattr(wordnet, "load", lambda: loads.append(1))
    visit(admin, study, "breakdown")
    assert not loads
    (notice,) = blocks(study, "breakdown", Notice, by=breakdown_page.WORDNET_CLASS)
    assert notice.command == wordnet.INSTALL_COMMAND


def test_labels_are_broken_down_by_wordnet_class(study, tmp_path, monkeypatch):
    with tarfile.open(reference("wordnet/wordnet.tar.gz")) as archive:
        archive.extractall(tmp_path / "corpora", filter="data")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    found = table(study, "breakdown", "Duration, in figures", by=breakdown_page.WORDNET_CLASS)
    assert ["container", 1, Share(1), Share(0), Share(0)] in found
    assert ["vehicle", 1, Share(0), Share(1), Share(0)] in found


def test_rare_groups_are_pooled_and_users_text_stays_text(files, admin):
    study, odd = files.study(0, task="possession"), ["<b>&</b>", r"$\frac{$", "_😀 שלום\x01"]
    sources = odd * 2 + [f"site {number}" for number in range(14)]
    items = "".join(f"{n},My cup,cup,{source}\n" for n, source in enumerate(sources))
    files.load(study, "items", "id,text,possessee,source\n" + items)
    answers = "".join(f"{n},{source},1 day,1 day\n" for n, source in enumerate(sources))
    files.load(study, "answers", "item,annotator,lower,upper\n" + answers)
    page, (lettering,) = visit(admin, study, "breakdown")
    assert "<b>" not in page
    assert {"<b>&</b>", r"$\frac{$", "(5 others)"} <= set(lettering)
    assert "_😀 שלום " in visit(admin, study, "overlap", item="2")[1][0]
    assert "no clear dip" in visit(admin, study, "durations")[0]


@pytest.mark.parametrize("name", ["durations", "overlap", "breakdown"])
def test_a_study_without_answers_says_what_to_do(files, admin, name):
    study = files.study(0, task="possession")
    files.load(study, "items", ITEMS)
    assert "Nothing to show yet" in visit(admin, study, name)[0]


def test_answers_are_read_once_until_the_results_change(study, admin, files, monkeypatch):
    visit(admin, study, "durations")
    with monkeypatch.context() as patched:
        patched.delattr(stored_answers, "counted")
        assert "8 answers" in visit(admin, study, "durations", long_from="2 years")[0]
    files.load(study, "answers", "item,annotator,lower,upper\nhat,ann,1 day,1 week\n")
    assert "still being scored" in admin.get("/studies/study/results/durations/").text
    assert "9 answers" in visit(admin, study, "durations")[0]


@pytest.mark.parametrize(("chart", "status"), [("1", 200), ("0", 404), ("99", 404), ("-1", 404), ("", 404)])
def test_only_a_chart_can_be_downloaded(study, admin, chart, status):
    results.up_to_date(study)
    assert admin.get("/studies/study/results/durations/", {"chart": chart}).status_code == status
