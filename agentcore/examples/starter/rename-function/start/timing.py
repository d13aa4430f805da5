"""Estimate how long a walk takes. Ascent is in metres."""


def calc_climb(ascent):
    return ascent / 10


def calc(km, ascent):
    return round(km * 12 + calc_climb(ascent))
