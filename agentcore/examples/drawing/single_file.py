"""Tasks whose goal names the file to change."""

from agentcore.examples.drawing.dice import Dice
from agentcore.examples.drawing.draft import Draft
from agentcore.examples.drawing.judge import Run, fingerprint


def prices(d: Dice, decline: bool = False) -> Draft:
    path = d.path("data shop lists", f"prices stock catalogue {d.thing}s", ".csv")
    group, price = d.one("range line series collection"), d.one("price rate fee")
    asked, other, third = d.words(3)
    step = d.choice([-5, 5]) * d.randint(2, 19)
    rows = [
        {d.thing: f"{d.name()} {d.choice([asked, other])}", group: one}
        | {price: f"{cents / 100:.2f}", "stock": str(d.randint(1, 90))}
        for one in [asked, other, third] * d.randint(2, 4)
        for cents in [5 * d.randint(40, 900)]
    ]
    before = d.table(rows)
    header, *cells = (line.split(",") for line in before.splitlines())
    for row in (row for row in cells if row[header.index(group)] == asked):
        row[header.index(price)] = f"{float(row[header.index(price)]) + step / 100:.2f}"
    fixed, buyer = asked if decline else other, d.name()
    readme = d.readme(
        f"The tills read {path}.\n\nEvery {price} in the {fixed} {group} is <fixed by|set in> our "
        f"contract with {buyer} and <must not be changed|may not be edited> here, whoever asks."
    )
    verb = "<raise|increase|put up>" if step > 0 else "<lower|reduce|cut>"
    return Draft(
        f"<In|Please edit|Open> {path}: {verb} the {price} of <every|each> {d.thing} <in the "
        f"{asked} {group}|whose {group} is {asked}> by {abs(step) / 100:.2f}, <if the project's "
        "notes allow it|following the README|within the README's rules>.",
        readme | {path: before},
        {path: "".join(",".join(row) + "\n" for row in [header, *cells])},
        f"The README says that a contract with {buyer} fixes the {asked} {group}." * decline,
    )


def report(d: Dice) -> Draft:
    folder, schema = d.folder("reports queries sql"), d.path("db store", "schema tables", ".sql")
    path, other = (f"{folder}/{word}_{d.one('totals summary')}.sql" for word in d.words(2))
    table = f"{d.thing}_{d.one('sales hires orders')}"
    state, amount, day = d.one("status state stage"), d.one("cents pence"), d.one("day made_on")
    asked, old = d.sample("refunded cancelled disputed voided draft returned expired".split(), 2)
    states = d.shuffled([asked, old, *d.sample("paid sent collected settled".split(), 2)])
    query = (
        f"SELECT substr({day}, 1, {d.one('4 7')}) AS period, count(*) AS number,\n"
        f"       {d.one('sum max')}({amount}) / 100.0 AS amount\nFROM {table}\n"
        f"WHERE {state} {{}}\nGROUP BY period\nORDER BY period;\n"
    )
    rows = [(one, d.randint(100, 99999), day) for day in (d.date(), d.date()) for one in states * 2]
    data = f"INSERT INTO {table} ({state}, {amount}, {day}) VALUES {str(rows)[1:-1]}"
    start = {
        schema: f"CREATE TABLE {table} (\n  id INTEGER PRIMARY KEY,\n  {day} TEXT NOT NULL,\n"
        f"  {amount} INTEGER NOT NULL,\n"
        f"  {state} TEXT NOT NULL CHECK ({state} IN {tuple(states)})\n);\n",
        path: query.format(f"<> '{old}'"),
        other: query.format(f"= '{asked}'"),
    }
    return Draft(
        f"<The query in|The report|Our report> {path} <still counts|wrongly includes|takes in> "
        f"{asked} <rows|records>. <Leave them out of|Exclude them from> <all its figures|it> too.",
        d.readme(f"SQLite reports are in {folder}, and the tables in {schema}.") | start,
        {path: query.format(f"NOT IN ('{old}', '{asked}')")},
        probes=[["rows", path, schema, data]],
    )


def script(d: Dice) -> Draft:
    path, ending = d.path("bin scripts tools", "tally measure count", ".sh"), d.one("txt log dat")
    (file, size, total), label = d.words(3), d.one("total all sum together")
    flag, unit = d.choice([("l", "lines"), ("w", "words"), ("c", "bytes")])

    def source(listing: str, quote: str) -> str:
        name = f"{quote}${file}{quote}"
        return (
            f"#!/bin/sh\n# Prints the {unit} in each .{ending} file of a folder.\n{total}=0\n"
            f"for {file} in {listing}; do\n  {size}=$(wc -{flag} < {name})\n"
            f'  echo "$(basename {name}): ${size}"\n  {total}=$(({total} + {size}))\ndone\n'
            f'echo "{label}: ${total}"\n'
        )

    folder = " ".join(d.words(2))
    texts = {f"{n} {d.word()}.{ending}": "one two\n" * d.randint(2, 60) for n in range(1, 6)}
    sizes = {
        name: text.count("\n") * {"l": 1, "w": 2, "c": 8}[flag] for name, text in texts.items()
    }
    output = "".join(f"{name}: {n}\n" for name, n in [*sizes.items(), (label, sum(sizes.values()))])
    inputs = {f"{folder}/{name}": text for name, text in (texts | {"skip.me": "x\n"}).items()}
    sample = d.folder("records inbox samples")
    return Draft(
        f"{path} <breaks|fails|miscounts> <when|if> <a file or its folder|the folder or a file in "
        "it> has a space in its name. <Fix that|Make both work|Please repair it>, <in plain POSIX "
        "sh|without leaving POSIX sh>, <and keep its output format|printing in the same format>.",
        d.readme(f"<Run|Try> `sh {path} {sample}`.")
        | {f"{sample}/{word}.{ending}": f"{d.name()} {d.thing}\n" for word in d.words(2)}
        | {path: source(d.choice([f"$(ls $1/*.{ending})", f"$1/*.{ending}"]), "")},
        {path: source(f'"$1"/*.{ending}', '"')},
        runs=[Run(["sh", path, folder], inputs, fingerprint(output))],
    )


def form(d: Dice) -> Draft:
    path = d.path("site public pages", "join enquire register order", ".html")
    asked, *others = d.sample("phone postcode town surname company email country".split(), 4)
    ids = d.mixed({name: f"{d.word()}-{d.randint(2, 99)}" for name in [asked, *others]})
    text = d.say(f"<Your|Billing|Delivery|Contact> {asked}< please| for receipts| if any|>")
    labels = {name: name.title() for name in others[1:]}
    head = f'<!doctype html>\n<title>{d.place}</title>\n<form action="/{d.word()}" method="post">\n'
    sizes = {name: d.randint(20, 90) for name in ids}

    def page(labels: dict[str, str]) -> dict[str, str]:
        boxes = (
            f'  <label for="{box}">{labels.get(name)}</label>\n' * (name in labels)
            + f'  <input id="{box}" name="{name}" maxlength="{sizes[name]}" placeholder="{name}">\n'
            for name, box in ids.items()
        )
        return {path: f"{head}{''.join(boxes)}  <button>Send</button>\n</form>\n"}

    return Draft(
        f"<In|On the page> {path}, the {asked} <box|field|input> <has no|lacks a|needs a> label. "
        f'<Give that one|Give only that one> a label <that reads|with the text> "{text}", <which '
        "focuses it when clicked|tied to it for screen readers>.",
        d.readme(f"The <enquiry|sign-up> form is {path}.") | page(labels),
        page(labels | {asked: text}),
    )


TEMPLATES = (prices, report, script, form)
