"""A model that judges `rubric` checks, once it has shown that it agrees with staff.

It first answers a random sample, which staff label blind. Only if they agree well enough is it
trusted: it then reads the rest, and its answers settle runs. A new prompt or model is a new judge.
"""
