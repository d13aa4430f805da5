"""Backups, which are the same whichever database and storage a site has.

A backup is one file (`archive`). Its rows are read in one snapshot that takes no turn to write
(`databases`), through the models of the migrations that the database had then (`schema`, `rows`).
A file is stored before any row names it, so the files that are there once the snapshot has begun
include all that its rows need. If one is erased before it is copied, the backup starts again
(`stored`).

A restore checks the whole file first. In one transaction it then runs the backup's migrations,
loads the rows, and puts the files and keys in place, so that there is a whole site or no table.
To the site this is a crash and an upgrade: it runs any later migrations when it starts, and work
that was running is queued again when its lease ends.
"""
