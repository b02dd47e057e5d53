"""Amounts are whole cents or pence. These turn them to and from what people read and type."""

from decimal import Decimal

SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€"}


def to_cents(amount: Decimal) -> int:
    return int(amount * 100)


def to_decimal(cents: int) -> Decimal:
    return Decimal(cents).scaleb(-2)


def show(cents: int, currency: str) -> str:
    symbol = SYMBOLS.get(currency, f"{currency} ").lstrip()
    return f"{'−' * (cents < 0)}{symbol}{to_decimal(abs(cents)):,}"
