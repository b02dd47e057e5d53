from django.test import Client

from annotation_app.domain import demo, people
from proxy_tasks.registry import task_type


def test_the_demos_front_page_says_where_to_begin_unless_the_site_is_public(signed_in, settings):
    link, admin = people.link(demo.load_study(task_type("choice"))), signed_in("admin", True)
    for client in (Client(), admin):
        front = client.get("/", follow=True).text
        assert link in front and "/studies/demo-choice/adjudicate/" in front and "As an admin" in front
    settings.PUBLIC_URL = "https://sluice.example.org"
    assert "Where to begin" not in Client().get("/", follow=True).text
