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
    address = f"/studies/{study.slug}/results/{name}/"
    response = client.get(address, parameters)
    assert response.status_code == 200
    sources = re.findall(r'<img src="(\?[^"]+)"', response.text)
    charts = [ElementTree.fromstring(client.get(address + html.unescape(one)).content) for one in sources]
    return response.text, [[text.text for text in chart.iterfind(".//{*}text")] for chart in charts]
