"""Reading a task's results pages in tests."""

import html
import re
from xml.etree import ElementTree

from annotation_app.domain import analysis, results
from annotation_app.models import Study
from proxy_tasks.analysis import Table


def blocks(study, name, kind, **parameters):
    """The page's blocks of one kind, from fresh results."""
    results.up_to_date(study)
    page = analysis.page(Study.objects.get(id=study.id), name, parameters)
    return [block for block in page.blocks if isinstance(block, kind)]


def table(study, name, title, **parameters):
    (found,) = [block for block in blocks(study, name, Table, **parameters) if block.title == title]
    return found.rows


def visit(client, study, name, **parameters):
    """The page's HTML, and the lettering of each chart on it."""
    results.up_to_date(study)
    address = address_of(study, name)
    response = client.get(address, parameters)
    assert response.status_code == 200
    sources = re.findall(r'<img src="(\?[^"]+)"', response.text)
    charts = [ElementTree.fromstring(client.get(address + html.unescape(one)).content) for one in sources]
    return response.text, [[text.text for text in chart.iterfind(".//{*}text")] for chart in charts]


def downloaded(client, study, name, **parameters):
    results.up_to_date(study)
    response = client.get(address_of(study, name), parameters)
    assert response["Content-Disposition"].startswith("attachment")
    return response.getvalue().decode()


def address_of(study, name):
    return f"/studies/{study.slug}/" + ("agreement/" if name == analysis.AGREEMENT else f"results/{name}/")
