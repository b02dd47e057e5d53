from django import template

from annotation_app.domain import money
from annotation_app.domain.markets import recruiter
from annotation_app.models import Batch

register = template.Library()


@register.filter
def money_of(cents: int, batch: Batch) -> str:
    return money.show(cents, batch.currency)


@register.filter
def recruiter_title(batch: Batch) -> str:
    return recruiter(batch.recruiter).title
