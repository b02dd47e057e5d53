"""The leads' API. Each call is a domain function and two shapes: see `routing`."""

from annotation_app.api.leads import (
    accounts,
    adjudication,
    batches,
    erasure,
    gold,
    importing,
    items,
    jobs,
    learning,
    payments,
    people,
    results,
    site,
    studies,
)

TOPICS = [
    site.call,
    studies.call_on_all,
    studies.call,
    importing.call,
    jobs.call,
    items.call,
    people.call,
    batches.call,
    payments.call,
    results.call,
    adjudication.call,
    gold.call,
    learning.call,
    accounts.call,
    erasure.call,
]
routes = [route for topic in TOPICS for route in topic.routes()]
