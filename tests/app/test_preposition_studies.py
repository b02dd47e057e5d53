"""The preposition tasks as whole studies, with the demo's model-labelled reference and simulated answers."""

import json
import re

import pytest

from annotation_app.domain import actions, demo, exporting, importing, results, studies
from annotation_app.models import StoredFile, Study
from proxy_tasks.errors import InputError
from proxy_tasks.prepositions.hierarchy import SUPERSENSES
from proxy_tasks.registry import task_type
from tests.app.builders import Person, rows
from tests.app.scripts import Script

TREEBANK = """# sent_id = s1
# note = kept as it is
1	We	we	PRON	PRP	_	2	nsubj	_	_
2	met	meet	VERB	VBD	_	0	root	_	_
3	in	in	ADP	IN	_	4	case	_	_
4	June	June	PROPN	NNP	_	2	obl	_	_
"""
TARGETS = "id,text,target\nt,We met in June.,in\n"


@pytest.fixture
def reference():
    return demo.load_study(task_type("supersense")).study


@pytest.fixture
def proxy(files, reference):
    def create(task, table=TARGETS, name="table.csv", slug="study", **config):
        study = files.study(0, slug, task, reference=reference.slug, **config)
        files.load(study, "items", table, name)
        return study

    return create


def vote(people, *picks):
    for person, pick in zip(people, picks, strict=True):
        assert person.next()
        person.answer({"neighbor": pick})


def outcome(study):
    (row,) = rows(study, "gold")
    return row["supersense"], row["supersense_stage"], row["source"]


def offered(item):
    return [neighbor["supersense"] for neighbor in item["neighbors"]]


def test_experts_are_asked_only_about_instances_without_gold(files):
    study = files.study(0, task="supersense")
    files.load(
        study, "items", "id,text,target,Supersense\n1,in May,in,p.time\n2,in Rome,in,\n3,to Rome,to,\n"
    )
    files.load(study, "items", "id,text,target,supersense\n3,to Rome,to,Goal\n")
    assert Person(study).finish({"supersense": "goal|locus"}) == ["in Rome"]
    found = [(row["supersense"], row["source"]) for row in rows(study, "gold")]
    assert found == [("Time|Time", "imported"), ("Goal|Locus", "unanimous"), ("Goal|Goal", "imported")]


def test_experts_who_differ_within_a_branch_agree_more_than_across_branches(files):
    def alpha(slug, other):
        study = files.study(0, slug, "supersense")
        files.load(study, "items", "id,text,target\n1,in a,in\n2,in b,in\n3,in c,in\n")
        files.load(study, "answers", f"item,p,q\n1,Time,{other}\n2,Agent,Agent\n3,Whole,Whole\n")
        return results.up_to_date(study).report["questions"]["supersense"]["alpha"]["value"]

    assert alpha("near", "StartTime") > alpha("far", "Recipient")


def test_a_reference_must_be_given_and_hold_supersenses(files):
    files.study(slug="plain")
    with pytest.raises(InputError, match="needs a reference"):
        files.study(0, task="neighbor-selection")
    with pytest.raises(InputError, match="must be a supersense study"):
        files.study(0, task="neighbor-selection", reference="plain")
    files.study(0, "empty", "supersense", encoder="")
    study = files.study(0, task="neighbor-selection", reference="empty")
    with pytest.raises(InputError, match="no instance with a supersense"):
        files.load(study, "items", TARGETS)


def test_a_lead_cannot_borrow_another_leads_reference(files, reference, signed_in):
    lead = signed_in("lead")
    form = {"title": "T", "slug": "mine", "redundancy": 3, "order": "imported", "lease_minutes": 5}
    lead.post(
        "/new-study/?task=substitute-generation",
        form | {"reference": reference.slug, "task-least_probability": 0},
    )
    assert not lead.user.studies.exists()
    with files.write(f'reference = "{reference.slug}"', "s.toml").open("rb") as config:
        lead.post("/new-study/?task=substitute-generation", form | {"config": config})
    assert lead.user.studies.get().reference is None


def test_neighbours_have_different_labels_and_ignore_the_targets_own(proxy):
    found = []
    for slug, label in (("a", ""), ("b", "Time"), ("c", "Topic")):
        study = proxy(
            "neighbor-selection", f"id,text,target,supersense\nt,We met in June.,in,{label}\n", slug=slug
        )
        found.append(rows(study, "items")[0]["neighbors"])
    assert found[0] == found[1] == found[2]
    assert len({neighbor["supersense"] for neighbor in found[0]}) == 3
    assert rows(study, "gold")[0]["supersense"] is None


def test_no_label_reaches_the_browser(proxy):
    person = Person(proxy("neighbor-selection", "id,text,target,supersense\nt,We met in June.,in,Time\n"))
    person.next()
    sent = [person.offer]
    person.answer({"neighbor": "1"})
    sent += [person.offer, person.get("recent").json(), person.get("study").json()]
    assert len(sent[0]["item"]["questions"][0]["options"]) == 4
    assert [name for name in (*SUPERSENSES, "supersense") if name in json.dumps(sent)] == []


def test_the_tagger_is_kept_until_the_reference_changes(files, proxy, reference):
    models = StoredFile.objects.filter(kind="model")
    study = proxy("neighbor-selection")
    first, neighbors = models.get(), rows(study, "items")
    assert "both labels right" in actions.run_now(reference, "train-tagger", {})["message"]
    assert models.get() == first
    files.load(reference, "items", "id,text,target,supersense\nmore,They wed in July.,in,Time\n")
    outcome = files.load(study, "items", TARGETS + "u,We met in May.,in\n")
    assert outcome == {"items": 1, "items_known": 1} and rows(study, "items")[:1] == neighbors
    assert models.get().digest != first.digest


def test_the_majoritys_neighbour_lends_its_label(proxy):
    study = proxy("neighbor-selection")
    vote([Person(study) for _ in range(3)], "2", "none", "2")
    (item,) = rows(study, "items")
    assert outcome(study) == (offered(item)[1], "first round", "aggregated")


def test_a_tie_goes_to_a_second_round_that_keeps_the_tied_neighbours(proxy):
    study = proxy("neighbor-selection", redundancy=2)
    crowd = [Person(study), Person(study)]
    vote(crowd, "1", "3")
    assert crowd[1].offer["status"] == "waiting"
    first, second = rows(study, "items")
    assert offered(second) == [offered(first)[0], offered(first)[2], first["reserve"][0]["supersense"]]
    assert outcome(study) == (None, "still voting", "unresolved")
    vote(crowd, "3", "3")
    assert outcome(study) == (offered(second)[2], "second round", "aggregated")
    assert (crowd[0].next(), crowd[0].offer["status"]) == (None, "done")


def test_nobody_is_sent_home_before_a_second_round_which_needs_all_its_votes(proxy):
    study = proxy("neighbor-selection", TARGETS + "t#2,We met in May.,in\n", redundancy=2)
    early, late = Person(study), Person(study)
    vote([early, early], "1", "1")
    results.settled(study)
    assert (early.next(), early.offer["status"]) == (None, "waiting")
    vote([late, late], "2", "1")
    assert [row["id"] for row in rows(study, "items")] == ["t", "t#2", "t#3"]
    vote([late], "1")
    assert [row["supersense_stage"] for row in rows(study, "gold")] == ["still voting", "first round"]


def test_an_answer_is_refused_where_its_neighbour_means_another_label(files, proxy):
    study = proxy("neighbor-selection")
    with pytest.raises(InputError, match="for this study's item its answer means"):
        files.load(study, "answers", "item,annotator,neighbor,supersense\nt,p,1,Cost\n")


def test_a_treebank_is_exported_once_and_without_labels_that_nobody_inferred(files, proxy):
    known = files.study(0, "known", "supersense")
    files.load(known, "items", TREEBANK, "t.conllu")
    Person(known).finish({"supersense": "Time"})
    labelled = b"".join(exporting.labelled_treebanks(known)).decode()
    study = proxy("substitute-generation", labelled, "a.conllulex")
    (files.folder / "corpus").mkdir()
    files.write(labelled + "\n" + labelled.replace("s1", "s2"), "corpus/b.conllulex")
    importing.import_files(study, "corpus", [files.folder / "corpus"])
    exported = b"".join(exporting.labelled_treebanks(study)).decode()
    assert ("p.Time" in labelled, "p.Time" in exported) == (True, False)
    assert re.findall(r"(?:\A|\n\n)# sent_id = (.*)", exported) == ["s1", "s2"]


def test_none_twice_goes_to_an_expert_whose_label_flows_back(proxy):
    study = proxy("neighbor-selection", TREEBANK, "t.conllu", redundancy=1)
    crowd = [Person(study)]
    vote(crowd, "none")
    first, second = rows(study, "items")
    assert not set(offered(first)) & set(offered(second))
    vote(crowd, "none")
    assert outcome(study) == (None, "awaits an expert", "unresolved")
    experts = Study.objects.get(slug=actions.run_now(study, "send-to-experts", {})["study"])
    assert Person(experts).finish({"supersense": "Time|Locus"}) == ["We met in June"]
    assert outcome(study) == ("Time|Locus", "expert", "adjudicated")

    lines = b"".join(exporting.labelled_treebanks(study)).decode().splitlines()
    assert ["\t".join(line.split("\t")[:10]) for line in lines] == TREEBANK.splitlines()
    assert lines[4].split("\t")[13:15] == ["p.Time", "p.Locus"]


def test_the_four_cases_are_reported_where_targets_have_gold(files, proxy):
    (item,) = rows(proxy("neighbor-selection", slug="peek"), "items")
    table = f"id,text,target,supersense\nt,We met in June.,in,{offered(item)[1]}\n"
    study = proxy("neighbor-selection", table)
    files.load(study, "answers", "item,annotator,neighbor\nt,p,2\nt,q,2\nt,r,1\n")
    cases = results.up_to_date(study).report["questions"]["supersense"]["four_cases"]
    expected = {"tagger_correct": False, "gold_shown": True, "targets": 1, "tagger": 0, "crowd": 1, "none": 0}
    assert [case for case in cases if case["targets"]] == [expected]


def test_a_written_substitute_is_folded_and_may_not_be_the_word_itself(proxy):
    study = proxy("substitute-generation")
    person = Person(study)
    person.next()
    refused = person.post("answer", lease=person.offer["lease"], answer={"substitutes": ["during", " IN "]})
    assert (refused.status_code, refused.json()["field"]) == (400, "substitutes")
    person.answer({"substitutes": [" During", "during"]})
    Person(study).finish({"substitutes": []})
    assert [row["substitutes"] for row in rows(study, "answers")] == [["during"], []]


def options(person):
    person.next()
    found = {}
    while person.text:
        found[person.text] = person.offer["item"]["questions"][0]["options"]
        person.skip()
    return found


@pytest.mark.parametrize(
    ("pooled_by", "june", "barn"),
    [
        ("preposition", ["during", "inside"], ["during", "inside"]),
        ("instance", ["during"], ["inside", "within"]),
    ],
)
def test_one_action_builds_a_selection_study_whose_lists_can_be_edited(files, proxy, pooled_by, june, barn):
    study = proxy("substitute-generation", TARGETS + "u,It is in the barn.,in\nv,Go by bus.,by\n")
    files.load(study, "answers", "item,p,q\nt,during,During\nu,inside|within,inside\n")
    done = actions.run_now(study, "build-selection", {"pooled_by": pooled_by, "count": "2"})
    selection = Study.objects.get(slug=done["study"])
    assert "Left out 1 target" in done["message"]
    shown = options(Person(selection))
    assert (shown["We met in June."], shown["It is in the barn."], len(shown)) == (june, barn, 3)
    assert [row["id"] for row in rows(selection, "gold")] == ["t", "u"]

    studies.update_study(selection, {"substitutes": {"In": ["amid"]}, "left_out": ["During"]})
    actions.run_now(study, "build-selection", {"pooled_by": pooled_by, "count": "2"})
    assert options(Person(selection))["We met in June."] == ["amid"]


def test_settings_that_an_action_changes_are_audited_under_the_lead_who_ran_it(files, proxy, signed_in):
    study = proxy("substitute-generation")
    files.load(study, "answers", "item,p,q\nt,during,During\n")
    job = (lead := Script(signed_in("ana", True).user)).post(
        f"studies/{study.slug}/actions/build-selection", 202
    )
    selection = Study.objects.get(slug=lead.finish(job)["outcome"]["study"])
    assert selection.audit.get(action="changed settings").actor == "ana"


def test_ticks_are_stored_with_their_order_and_become_a_supersense(proxy):
    study = proxy(
        "substitute-selection", TARGETS + "u,It is in the barn.,in\n", substitutes={"in": ["during", "under"]}
    )
    for person in (Person(study), Person(study)):
        person.next()
        person.answer({"substitutes": ["during", "Before"], "substitutes_shown": ["under", "during"]})
        person.answer({"substitutes": ["under"]})
    first = rows(study, "answers")[0]
    assert (first["substitutes"], first["substitutes_shown"]) == (
        ["during", "before"],
        ["under", "during"],
    )
    assert [row["supersense_likeliest"] for row in rows(study, "gold")] == ["Time|Time", "Locus|Locus"]
    studies.update_study(study, {"least_probability": 1})
    assert {(row["supersense"], row["source"]) for row in rows(study, "gold")} == {(None, "unresolved")}


def test_a_change_to_the_reference_reaches_the_studies_that_learn_from_it(files, proxy, reference):
    study = proxy("substitute-generation")
    files.load(study, "answers", "item,p\nt,amid\n")
    assert rows(study, "gold")[0]["supersense_likeliest"] != "Manner|Manner"
    more = "".join(f"m{n},Sentence {n} in or amid it,{'in' if n % 2 else 'amid'},Manner\n" for n in range(20))
    importing.import_files(reference, "items", [files.write("id,text,target,supersense\n" + more)])
    assert rows(study, "gold")[0]["supersense_likeliest"] == "Manner|Manner"


def test_accuracy_from_simulated_answers_is_called_simulated(signed_in):
    study = demo.load_study(task_type("substitute-selection")).study
    assert 0 < results.up_to_date(study).report["inferred"]["supersense"]["accuracy"] <= 1
    page = signed_in("admin", True).get(f"/studies/{study.slug}/results/substitutes/").text
    assert "accuracy on simulated answers" in page and "by gold supersense" in page
