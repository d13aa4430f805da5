"""Delivery charges."""

FREE_DELIVERY_FROM = 5000
STANDARD = 395


def delivery(basket):
    return 0 if basket >= FREE_DELIVERY_FROM else STANDARD
