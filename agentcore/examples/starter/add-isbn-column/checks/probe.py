"""Migrate a database that already holds data, and print what comes out as JSON."""

import json
import os
import sqlite3
import sys
from pathlib import Path

database = sqlite3.connect(":memory:")
for migration in sorted(Path(os.environ["START_DIR"], "migrations").iterdir()):
    database.executescript(migration.read_text())
database.executescript("""
    INSERT INTO books VALUES (1, 'Moths', 'Wren', 0), (2, 'Tides', 'Ash', 0);
    INSERT INTO books VALUES (3, 'Atlas', 'Ash', 1), (4, 'Bees', 'Wren', 0);
    INSERT INTO loans VALUES (1, 2, 'Pim', '2025-01-31');
""")

database.executescript(Path(sys.argv[1]).read_text(encoding="utf-8"))
found = {
    "the books": database.execute("SELECT id, title, withdrawn, isbn FROM books").fetchall(),
    "the loans": database.execute("SELECT * FROM loans").fetchall(),
}

# A numeric column would lose the leading zero, and a required one would refuse the NULL.
database.execute("UPDATE books SET isbn = CASE id WHEN 1 THEN '0123456789' ELSE NULL END")
export = database.execute(Path("queries/catalogue_export.sql").read_text(encoding="utf-8"))
found["the export's columns"] = [column[0] for column in export.description or []]
found["the export's rows"] = export.fetchall()
print(json.dumps(found))
