"""Each student's grade: the submission that counts, less any penalty, unless staff say otherwise.

`reckoning` is the arithmetic. `settling` runs it after every change and stores the result, and
every page and export reads that row, so that none can differ from another.
"""
