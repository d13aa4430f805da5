"""LTI 1.3: launches, deep links, roster sync and passback of scores.

An administrator registers a platform, and an instructor connects one of its courses to one of
ours. A launch is checked (`launches`) and then lets its person in (`admission`). A seat says who
in our course each of the LMS's people is, which roster sync and passback both go by.

Browsers keep cookies out of frames, so whatever needs a session opens in a tab of its own, and
what an LMS shows only in a frame (choosing a deep link) needs no session.
"""
