"""How good a set of tasks is: sound, distinct, hard to fool, and honestly reported."""
