"""Finding, fixing and withdrawing items."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotation_app.domain import adjudication, cases, item_changes, item_search, results, studies
from annotation_app.domain.item_search import Search
from annotation_app.domain.learning import training
from annotation_app.models import Item, Queue
from proxy_tasks.errors import InputError
from proxy_tasks.fixing import fixed_fields
from proxy_tasks.registry import configure
from tests.app.builders import Person, rows
from tests.app.test_models import taught

ATTACK = "<script>alert(1)</script>"


@pytest.fixture
def lead(signed_in):
    return signed_in("lead", True)


def keys(study, **search):
    study.refresh_from_db()
    return [row.item.key for row in item_search.find(study, Search(**search)).rows]


def address(item, rest=""):
    return f"/studies/{item.study.slug}/items/{item.id}/{rest}"


def item_count(study):
    return Queue.objects.get(study=study).item_count


def test_items_are_searched_filtered_and_sorted(files, lead):
    study = files.study(0, labels=["A", "B", "C"])
    files.load(study, "items", "id,text\na,100% sure\nb,Élan vital\nc,a sure thing\nd,no_one\ne,none\n")
    files.load(study, "answers", "item,p,q,r\na,A,A,A\nb,A,A,B\nc,A,B,C\nd,B,B,B\n")
    results.up_to_date(study)
    assert keys(study, sort="disagreement") == ["c", "b", "a", "d"]
    assert keys(study, words="SURE", sort="disagreement") == ["c", "a"]
    assert [keys(study, words=words) for words in ("%", "o_o", "élan", "d")] == [["a"], ["d"], ["b"], ["d"]]
    assert (keys(study, show="unanimous"), keys(study, show="unanimous", label="B")) == (["a", "d"], ["d"])
    for key in "ae":
        adjudication.decide(study, lead.user, study.item_set.get(key=key).id, {"label": "B"}, version=0)
    assert (keys(study, label="B"), keys(study, show="adjudicated")) == (["a", "d", "e"], ["a", "e"])
    item_changes.withdraw(study, lead.user, study.item_set.get(key="c").id)
    assert (keys(study, show="waiting"), keys(study, show="withdrawn")) == (["b"], ["c"])
    assert "c" not in keys(study, sort="disagreement") + keys(study) + keys(study, words="sure")
    for query in ("show=x", "q=%00", "after=99999999999999999999", "sort=doubt&after=999999999999999999"):
        assert lead.get(f"/studies/study/items/?{query}").status_code == 200


def test_pages_show_labels_as_annotators_read_them_and_find_them_so(files, lead):
    study = files.study(2, labels=[{"value": "PN", "label": "An <action>"}, "PD"], redundancy=1)
    person = Person(study)
    person.next()
    lease = person.offer["lease"]
    person.answer("PN")
    person.answer("PD")
    results.up_to_date(study)
    for path in ("items/", f"people/{person.row.id}/"):
        page = lead.get(f"/studies/study/{path}").text
        assert "<bdi>An &lt;action&gt;</bdi>" in page and "<bdi>PN<" not in page
    for label in ("An <action>", "PN"):
        found = lead.get("/studies/study/items/", {"label": label}).context["found"]
        assert [row.item.key for row in found.rows] == ["1"]
    item = address(study.item_set.get(key="1"))
    assert '<td dir="auto">An &lt;action&gt;</td>' in lead.get(item).text
    person.post("correct", lease=lease, answer={"label": "PD"})
    assert "from label An &lt;action&gt;" in lead.get(item).text


def test_a_models_page_words_its_labels_and_its_files_keep_their_values(files, lead):
    training.train_now(
        taught(files, labels=[{"value": "A", "label": "Fruit"}, "B"]), training.Plan("words", quick=True)
    )
    report = "/studies/taught/models/report/?model=words"
    tables = {part["title"]: part for part in lead.get(report).context["parts"] if "rows" in part}
    assert {row[0]["text"] for row in tables["By label"]["rows"]} == {"Fruit", "B"}
    assert {name for name, _ in tables["Confusion matrix"]["columns"]} == {"Gold", "Fruit", "B"}
    assert b"Fruit" not in b"".join(lead.get(f"{report}&csv=By+label").streaming_content)


def test_imported_gold_is_found_by_its_label_and_is_not_queued(files):
    study = files.study(0, task="supersense")
    files.load(study, "items", "id,text,target,supersense\n1,in it,in,Locus\n2,to it,to,Goal\n3,at it,at,\n")
    files.load(study, "answers", "item,annotator,supersense\n1,p,Goal\n1,q,Time\n3,p,Goal\n")
    results.up_to_date(study)
    assert (keys(study, show="imported"), keys(study, label="Goal|Goal")) == (["1", "2"], ["2", "3"])
    assert adjudication.waiting(study) == 0


def test_paging_reaches_every_item_once_with_as_many_queries_for_each_page(files, lead):
    study = files.study(120, redundancy=2)
    files.load(study, "answers", "item,p,q\n" + "".join(f"{n},A,{'AB'[n % 2]}\n" for n in range(1, 121)))
    results.up_to_date(study)
    for query in ("", "sort=disagreement", "label=A&sort=answers"):
        seen, after, queries = [], 0, set()
        lead.get(f"/studies/study/items/?{query}")
        while after is not None:
            with CaptureQueriesContext(connection) as captured:
                found = lead.get(f"/studies/study/items/?{query}&after={after}").context["found"]
            seen, after = [*seen, *(row.item.key for row in found.rows)], found.following
            queries.add(len(captured))
        assert len(seen) == len(set(seen)) == found.total >= 60 and len(queries) == 1


def test_a_search_that_matches_very_many_items_says_that_it_was_cut(files, lead, monkeypatch):
    files.study(20)
    monkeypatch.setattr(item_search, "MOST_MATCHES", 5)
    assert "only the first" in lead.get("/studies/study/items/?q=1").text
    assert "only the first" not in lead.get("/studies/study/items/?q=2").text


@pytest.mark.parametrize("state", ["open", "closed"])
def test_withdrawing_is_undone_by_restoring(files, lead, state):
    study = files.study(2, redundancy=2)
    for name in "pq":
        Person(study, name).finish()
    studies.set_state(study, state)
    before, item = (rows(study, "gold"), rows(study, "answers")), study.item_set.get(key="1")
    for _ in range(2):
        lead.post(address(item, "change"), {"withdraw": "", "note": "A duplicate"})
    assert [row["id"] for row in rows(study, "gold")] == ["2"] and item_count(study) == 1
    assert {row["item"] for row in rows(study, "answers")} == {"2"}
    assert "No, item withdrawn" in lead.get(address(item)).text
    for _ in range(2):
        lead.post(address(item, "change"), {"restore": ""})
    assert (rows(study, "gold"), rows(study, "answers")) == before and item_count(study) == 2


def test_a_withdrawn_item_is_not_offered_and_an_answer_in_flight_does_not_count(files, lead):
    study = files.study(2, redundancy=2)
    early, item = Person(study), study.item_set.get(key="1")
    early.next()
    item_changes.withdraw(study, lead.user, item.id)
    early.answer()
    late = Person(study)
    assert late.finish() == ["2"] and "1" not in {row["item"] for row in rows(study, "answers")}
    item_changes.restore(study, lead.user, item.id)
    assert late.finish() == ["1"] and Person(study).finish() == []


def fix(lead, item, **form):
    version = lead.get(address(item, "fix/")).context["version"]
    return lead.post(address(item, "fix/"), {"version": version, **form}, follow=True)


def test_a_fix_must_say_whether_answers_still_hold_and_keeps_the_earlier_wording(files, lead):
    study = files.study(0)
    files.load(study, "items", "id,text,target\n1,Teh cat sat,cat\n")
    Person(study).finish()
    item, form = study.item_set.get(), {"new-text": "The big cat sat"}
    assert "Say whether" in fix(lead, item, **form).text
    page = fix(lead, item, **form, answers="keep").text
    assert "Teh " in page and "before the fix" in page
    assert rows(study, "items") == [
        {"id": "1", "text": "The big cat sat", "start": 8, "end": 11, "target": "cat"}
    ]
    assert len(rows(study, "answers")) == 1
    stale = lead.post(address(item, "fix/"), {"version": 0, "new-text": "A cat", "answers": "keep"})
    assert "Nothing was saved" in stale.text


def test_fresh_answers_come_from_anyone_and_the_earlier_version_can_return(files, lead):
    study = files.study(0, redundancy=1)
    files.load(study, "items", "id,text,split\n1,A cat,test\n")
    person, old = Person(study), study.item_set.get()
    person.finish("A")
    fix(lead, old, answers="fresh", **{"new-text": "No cat", "new-target": "cat"})
    assert rows(study, "answers") == [] and person.finish("B") == ["No cat"]
    (row,) = rows(study, "gold")
    assert (row["id"], row["label"], row["split"], row["target"], item_count(study)) == (
        "1",
        "B",
        "test",
        "cat",
        1,
    )
    item_changes.restore(study, lead.user, old.id)
    (row,) = rows(study, "gold")
    assert (row["id"], row["text"], row["label"], item_count(study)) == ("1", "A cat", "A", 1)


@pytest.mark.parametrize(
    ("old", "start", "new", "edits", "expected"),
    [
        ("a cat and a cat", 12, "one cat and then a cat", {}, (19, "cat")),
        ("the cta sat", 4, "the cat sat", {}, (4, "cat")),
        ("the cat sat", 4, "the cats sat", {}, (4, "cats")),
        ("😀 cat", 2, "😀😀 cat", {}, (3, "cat")),
        ("the cat sat", 4, "sat the cat", {}, (8, "cat")),
        ("a cat and a cat", 2, "a cat and a cat", {"target_occurrence": "2"}, (12, "cat")),
        ("the cat sat", 4, "the cat sat", {"target": "sat"}, (8, "sat")),
        ("a cat or a dog", 2, "a cat or a dog", {"target": "a"}, "2 times"),
        ("the cat sat", 4, "the dog sat", {}, "is not in the text"),
    ],
)
def test_a_highlight_follows_the_text(old, start, new, edits, expected):
    task = configure("genericity-arguments", {})
    fields = task.read_fields(old, {"start": start, "end": start + 3})
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            fixed_fields(task, old, fields, new, edits)
    else:
        fixed = fixed_fields(task, old, fields, new, edits)
        assert (fixed["start"], fixed["target"]) == expected


def test_other_offsets_follow_the_text_too():
    task, old = configure("genericity-arguments", {}), "the cat sat"
    fields = task.read_fields(old, {"target": "cat", "span": "0-7"})
    assert fixed_fields(task, old, fields, f"So {old}", {})["span"] == "3-10"
    assert "span" not in fixed_fields(task, old, fields, old, {"target": "sat"})
    task, old = configure("possession", {}), "Ann has a cup"
    fields = task.read_fields(old, {"possessee": "cup", "possessor": "Ann"})
    assert fixed_fields(task, old, fields, f"So {old}", {})["possessor_start"] == 3


def test_an_items_page_tells_its_whole_story_as_text(files, lead):
    study = files.study(0, labels=[ATTACK, "=1+1"], redundancy=1)
    files.load(study, "items", f"id,text,{ATTACK}\n{ATTACK},{ATTACK},{ATTACK}\n")
    item, skipper, late, person = study.item_set.get(), Person(study, ATTACK), Person(study), Person(study)
    skipper.next()
    skipper.skip(ATTACK)
    late.next()
    late.run_out_of_time()
    person.next()
    lease = person.offer["lease"]
    person.answer(ATTACK)
    late.answer(ATTACK)
    person.post("correct", lease=lease, answer={"label": "=1+1"})
    (decision,) = adjudication.decide(study, lead.user, item.id, {"label": ATTACK}, ATTACK, version=0)
    lead.post(address(item, "change"), {"undo": decision.id})
    fix(lead, item, answers="keep", note=ATTACK, **{"new-text": f"{ATTACK}!"})
    page = lead.get(address(item))
    deeds = [entry.deed.split()[0] for entry in page.context["history"]]
    assert deeds == ["fixed", "undid", "decided", "corrected", "skipped"]
    assert "No, surplus" in page.text and cases.case(study, item.id).labels[0].votes[0].label == "=1+1"
    assert "fixed since" in lead.get("/studies/study/items/skipped/").text
    lists = ("/studies/study/items/skipped/", f"/studies/study/items/?q={ATTACK}&label={ATTACK}")
    for url in (address(item), address(item, "fix/"), *lists):
        assert "&lt;script&gt;" in (text := lead.get(url).text) and ATTACK not in text, url


def test_guides_and_other_studies_items_are_left_out(files, lead):
    study, other = files.study(2), files.study(slug="other")
    person, guide = Person(study), study.item_set.get(key="1")
    person.next()
    person.skip()
    Item.objects.filter(id=guide.id).update(status=Item.Status.CHECK)
    assert keys(study) == ["2"] and item_search.skipped(study) == ([], None)
    for item in (guide, other.item_set.first()):
        assert lead.get(f"/studies/study/items/{item.id}/").status_code == 404
        assert lead.post(f"/studies/study/items/{item.id}/change", {"withdraw": ""}).status_code == 404
