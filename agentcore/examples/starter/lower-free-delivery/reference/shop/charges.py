"""What is added to the price of a basket."""

STANDARD = 450
EXPRESS = 900
INSURANCE = 120

WAIVED_FROM = 4000
INSURED_FROM = 5000


def delivery(basket, express=False):
    if express:
        return EXPRESS
    return 0 if basket >= WAIVED_FROM else STANDARD


def insurance(basket):
    return INSURANCE if basket >= INSURED_FROM else 0
