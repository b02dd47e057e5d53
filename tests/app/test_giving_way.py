import sys

import pytest
from django.test import RequestFactory

from annotation_app import giving_way, wsgi


def test_annotators_get_their_turn_often_until_an_export_has_been_sent(files, signed_in):
    lead = signed_in("lead")
    files.study(leads=[lead.user])
    cookie = f"sessionid={lead.cookies['sessionid'].value}"
    request = RequestFactory().get("/studies/study/export/items.csv", headers={"Cookie": cookie})
    response = wsgi.application(request.environ, lambda *_: None)
    assert b"3,3" in b"".join(response)
    assert sys.getswitchinterval() == pytest.approx(giving_way.SHORT_SECONDS, rel=0.01)
    response.close()
    assert sys.getswitchinterval() == pytest.approx(giving_way.USUAL_SECONDS, rel=0.01)
