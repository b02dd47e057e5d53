import msgspec
import pytest
from django.http import QueryDict

from annotation_app.forms.settings import StructForm
from annotation_app.recruiters.base import Arrival, Terms
from annotation_app.recruiters.link import Link, LinkOptions
from proxy_tasks.errors import InputError

SONA = "https://school.example/webstudy_credit.aspx?experiment_id=1&credit_token=abc&survey_code="
link = Link({})


def terms(**options):
    return Terms(
        "Title", "About", 0, 5, 30, "https://sluice.example/b/1/", "DONE", "BACK", LinkOptions(**options)
    )


def test_the_named_parameter_identifies_the_visitor():
    query = {"participantId": " AB12 ", "assignmentId": "other"}
    assert link.arrival(terms(id_parameter="participantId"), query) == Arrival("", "AB12", "AB12")


@pytest.mark.parametrize(
    "value", [None, "", " ", "%SURVEY_CODE%", "{{id}}", "[ID]", "a\nb", "=1+1", "x" * 65]
)
def test_a_missing_id_or_an_unfilled_placeholder_is_refused(value):
    with pytest.raises(InputError, match=r"participant id \(code\)"):
        link.arrival(terms(id_parameter="code"), {} if value is None else {"code": value})


def test_volunteers_each_get_a_fresh_id_that_they_cannot_choose():
    first, second = (link.arrival(terms(), {"": "mine", "id": "mine"}) for _ in range(2))
    assert first.assignment == first.worker
    assert len({first.worker, second.worker, "mine"}) == 3


@pytest.mark.parametrize(("options", "code"), [({}, "DONE"), ({"code": "C-77"}, "C-77")])
def test_finished_work_gets_the_code(options, code):
    leaving = link.hand_off(terms(**options), Arrival("", "p", "p"), worked=True)
    assert leaving["code"] == code
    assert "url" not in leaving


def test_the_redirect_carries_the_encoded_id():
    sona = terms(id_parameter="code", redirect=SONA + "{id}")
    link.check(sona)
    leaving = link.hand_off(sona, link.arrival(sona, {"code": "a+b@c=é"}), worked=True)
    assert leaving["url"] == SONA + "a%2Bb%40c%3D%C3%A9"
    assert "code" not in leaving


def test_a_redirect_needs_no_slot():
    connect = terms(id_parameter="participantId", redirect="https://connect.example/project/9/complete")
    link.check(connect)
    assert link.hand_off(connect, Arrival("", "p", "p"), worked=True)["url"] == connect.options.redirect


@pytest.mark.parametrize("options", [{}, {"code": "C-77"}, {"redirect": "https://connect.example/done"}])
def test_someone_who_did_no_work_gets_no_credit(options):
    assert set(link.hand_off(terms(**options), Arrival("", "p", "p"), worked=False)) == {"advice"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"redirect": "http://school.example/"}, "https://"),
        ({"redirect": "javascript:alert(1)"}, "https://"),
        ({"redirect": "https://{id}.example/"}, "fixed host"),
        ({"redirect": "https://school.example{id}"}, "fixed host"),
        ({"redirect": "https://school.example/?p={ID}"}, "only slot"),
        ({"redirect": SONA + "XXXX"}, "no credit"),
        ({"redirect": SONA + "{id}", "id_parameter": ""}, "name the parameter"),
        ({"redirect": SONA + "{id}", "code": "C"}, "not both"),
    ],
)
def test_a_redirect_that_would_lose_credit_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        link.check(terms(**{"id_parameter": "code"} | options))


def test_the_options_are_a_form_that_may_be_left_empty():
    form = StructForm(Link.options_type, QueryDict())
    assert list(form.fields) == ["id_parameter", "code", "redirect"]
    assert form.is_valid()
    assert msgspec.convert(form.settings(), LinkOptions) == LinkOptions()
