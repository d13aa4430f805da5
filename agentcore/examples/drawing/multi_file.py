"""Tasks whose change has to be made in several files."""

from agentcore.examples.drawing.dice import SETTINGS, Dice, settings
from agentcore.examples.drawing.draft import Draft
from agentcore.examples.drawing.judge import Files, Run, fingerprint


def port(d: Dice, decline: bool = False) -> Draft:
    units = d.folder("systemd units services")
    proxy = d.path("nginx proxy", "sites front", ".conf")
    monitor = d.path("monitoring ops", "probes health", SETTINGS)
    asked, *others = d.sample("wiki forum rota shop gallery tracker helpdesk".split(), 3)
    new, old, spare, third = d.sample(range(3000, 9999), 4)
    programs = d.mixed(dict(zip([asked, *others], d.words(3), strict=True)))
    remote, flag = d.word(), d.one("--port --listen -p")
    order = d.shuffled([*programs, remote])

    def files(number: int) -> Files:
        ports = {asked: number, others[0]: new if decline else spare, others[1]: third}
        hosts = {name: f"127.0.0.1:{ports[name]}" for name in ports}
        hosts[remote] = f"{remote}.example.com:{old}"
        urls = {name: f"http://{hosts[name]}/" for name in order}
        routes = (f"  location /{n}/ {{\n    proxy_pass {url};\n  }}\n" for n, url in urls.items())
        return {
            **{
                f"{units}/{program}.service": f"[Unit]\nDescription=The {name}\n\n[Service]\n"
                f"ExecStart=/opt/{program}/run {flag} {ports[name]}\nRestart=always\n"
                for name, program in programs.items()
            },
            proxy: f"server {{\n  listen 80;\n{''.join(routes)}}}\n",
            **settings(monitor, {programs.get(n, n): {"url": url} for n, url in urls.items()}),
        }

    return Draft(
        f"<Move|Switch|Please shift> the {asked} <to|over to> port {new}, <and update|along with> "
        "<everything here that connects to it|whatever in this project points at it>.",
        d.readme(
            f"All that runs on this server is in {units}. Two services cannot share a port: if "
            "the one you want is taken, <change nothing and ask|stop and ask for another>."
        )
        | files(old),
        _changed(files(old), files(new)),
        f"The {others[0]} already listens on {new}. Which port should it be instead?" * decline,
    )


def release(d: Dice) -> Draft:
    manifest = d.path("meta pack", "package project addon", SETTINGS)
    feed = d.path("site public", "latest update", SETTINGS)
    log, steps = (d.path("docs notes", stems, ".md") for stems in ("changes history", "releasing"))
    major, minor, build = d.randint(1, 9), d.randint(1, 30), d.randint(40, 900)
    old = f"{major}.{minor}.{d.randint(0, 9)}"
    new = d.choice([f"{major}.{minor + 1}.0", f"{major + 1}.0.0"])
    (name, needs, feature), (then, day) = d.words(3), sorted([d.date(), d.date()])
    counter = d.one("build serial revision")

    def files(version: str, date: str, number: int, heading: str) -> Files:
        return {
            **settings(manifest, {name: {"version": version}, "requires": {needs: old}}),
            **settings(feed, {"stable": {"version": version, "date": date, counter: number}}),
            log: f"# Changes\n\n## {heading}\n\n- Sort each {d.thing} by {feature}.\n\n"
            f"## {old} ({then})\n\n- Work with {needs} {old}.\n",
        }

    rules = [
        f"Set our own version in {manifest}.",
        f"In {feed}, set the version and the date, and add one to `{counter}`.",
        f"In {log}, replace the word Unreleased with `VERSION (DATE)`.",
    ]
    return Draft(
        f"<Prepare|Make|Cut> <release|version> {new} of {name}, <dated|with the date> {day}, "
        f"<following|by> the <steps|checklist> in {steps}.",
        d.readme(f"{name} is our {d.thing} catalogue.")
        | {steps: "# Releasing\n\n" + "".join(f"- {rule}\n" for rule in d.shuffled(rules))}
        | files(old, then, build, "Unreleased"),
        files(new, day, build + 1, f"{new} ({day})"),
    )


def column(d: Dice) -> Draft:
    folder, queries = d.folder("migrations schema db"), d.folder("queries exports sql")
    table, (listing, other), first = f"{d.thing}s", d.words(2), d.randint(1, 60)
    new, old = (f"{word}_{d.one('code ref tag mark')}" for word in d.words(2))
    number, export = f"{folder}/{first + 2:03}_", f"{queries}/{listing}.sql"
    query = f"SELECT {', '.join(d.shuffled(['id', 'name', old]))}{{}}\nFROM {table}\nORDER BY id;\n"
    add = f"ALTER TABLE {table} ADD COLUMN {{}} TEXT;\n"
    data = (
        f"INSERT INTO {table} (id, name, {old}) VALUES (1, 'b', 'c'), (2, 'a', 'd');"
        f"UPDATE {table} SET {new} = '007' WHERE id = 2;"
    )
    start = {
        f"{folder}/{first:03}_{table}.sql": f"CREATE TABLE {table} (\n"
        "  id INTEGER PRIMARY KEY,\n  name TEXT NOT NULL\n);\n",
        f"{folder}/{first + 1:03}_{old}.sql": add.format(old),
        export: query.format(""),
        f"{queries}/{other}.sql": f"SELECT name\nFROM {table}\nWHERE {old} IS NULL;\n",
    }
    return Draft(
        f"<Give {table}|Add to {table}> an optional text column <called|named> {new}, "
        f"<by|following> the README's rules, and <make it|add it as> the last column of the "
        f"{listing} export.",
        d.readme(
            f"The database is SQLite, and exports are in {queries}. Never edit a file in {folder}: "
            "a schema change is a new file there, NNN_what.sql, with the next number."
        )
        | start,
        {f"{number}{new}.sql": add.format(new), export: query.format(f", {new}")},
        probes=[["rows", export, f"{folder}/*.sql", data]],
        allowed=[f"{number}*.sql", export],
    )


def rename(d: Dice) -> Draft:
    folder = d.folder("app lib tools")
    module, *callers = (f"{word}_{d.one('costs quote sheet')}" for word in d.words(3))
    old = d.one("calc work do get") + d.one("1 2 _it _val x")
    new = f"{d.thing}_{d.one('cost charge total fee')}_{d.one('due owed net gross')}"
    rate, base, extra, *amounts = d.sample(range(11, 9999), 5)
    kept = f"{old}_{d.word()}"

    def files(name: str) -> Files:
        return {
            f"{folder}/{module}.py": f"def {name}(number):\n    return number * {rate} + {base}\n"
            f"\n\ndef {kept}(number):\n    return {name}(number) + {extra}\n",
            f"{folder}/{callers[0]}.py": f"from {module} import {name}, {kept}\n\n"
            f"print({name}({amounts[0]}), {kept}({amounts[0]}))\n",
            f"{folder}/{callers[1]}.py": f"import {module}\n\n"
            f"print(*map({module}.{name}, [{amounts[1]}]))\n",
            "README.md": f"# {d.place}\n\n`{name}(number)` is a price; `{kept}` adds a fee.\n",
        }

    first, second = (amount * rate + base for amount in amounts)
    probe = f"import sys; sys.path.insert(0, {folder!r}); import {', '.join(callers)}, {module}; "
    probe += f"print({module}.{new}(0), {module}.{kept}(0))"
    output = f"{first} {first + extra} {second} {base} {base + extra}"
    return Draft(
        f"<Rename the function {old} to|The function {old} should be called> {new}<, wherever| in "
        "every place that> it is defined, used or documented. <Keep|Leave> no alias.",
        files(old),
        files(new),
        probes=[["uses", path, old] for path in files(new) if path.endswith(".py")],
        runs=[Run(["python", "-B", "-c", probe], {}, fingerprint(output))],
    )


def _changed(before: Files, after: Files) -> Files:
    return {path: text for path, text in after.items() if text != before[path]}


TEMPLATES = (port, release, column, rename)
