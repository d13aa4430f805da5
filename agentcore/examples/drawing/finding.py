"""Tasks in which the place to change has to be found, past decoys that look more like it."""

import posixpath

from agentcore.examples.drawing.dice import SETTINGS, Dice, settings
from agentcore.examples.drawing.draft import Draft

_PAYING = {
    "de": ("German", "Weiter", "<Jetzt|Sicher> bei {} <bezahlen|bestellen>"),
    "fr": ("French", "Continuer", "<Payer|Commander> chez {}< maintenant|>"),
    "es": ("Spanish", "Seguir", "<Pagar|Comprar> en {}< ahora|>"),
    "nl": ("Dutch", "Verder", "<Nu|Veilig> bij {} <betalen|bestellen>"),
}


def lifetime(d: Dice, decline: bool = False) -> Draft:
    path, old = (d.path("config etc conf", stems, SETTINGS) for stems in ("policy rules", "expiry"))
    code, key = d.path("app lib", "links issuing", ".py"), d.one("ttl lifetime valid_for max_age")
    uses = d.sample("invitation download voucher quote reservation preview referral".split(), 4)
    policies = dict(zip(uses, d.words(4), strict=True))
    unit, per_hour = d.choice([("seconds", 3600), ("minutes", 60)])
    hours, *others = d.sample(range(2, 73), 4)
    sections = d.mixed(
        {
            policy: {key: span * per_hour, "max_uses": d.randint(1, 9)}
            for policy, span in zip(policies.values(), [*others, hours], strict=True)
        }
    )
    asked = policies[uses[0]]
    solved = settings(path, sections | {asked: sections[asked] | {key: hours * per_hour}})
    source = f"from datetime import timedelta\n\nSETTINGS = {path!r}\n" + "".join(
        f"\n\ndef {use}_link_expiry(settings, now):\n"
        f"    return now + timedelta({unit}=int(settings[{policy!r}][{key!r}]))\n"
        for use, policy in d.shuffled(policies.items())
    )
    return Draft(
        f"<Make sure that|See to it that|We want it so that> <our|the|new> {uses[0]} links "
        f"<last|stay valid for|expire after> {hours} hours<|, without affecting other links>.",
        d.readme(f"{code} <decides|works out> when the links that we send expire.")
        | {code: source}
        | settings(old, {uses[0]: {key: others[0] * per_hour}})
        | (solved if decline else settings(path, sections)),
        solved,
        f"They already last {hours} hours, by {asked} in {path}." * decline,
    )


def profile(d: Dice, decline: bool = False) -> Draft:
    folder, ending = d.folder("profiles modes presets"), d.one(SETTINGS)
    pointer = d.path("etc control", "controller panel", SETTINGS)
    wiring = d.path("data site", "wiring rooms zones", ".csv")
    what, key = d.choice([("fan", "speed"), ("lamp", "brightness"), ("heater", "power")])
    asked, absent, *rooms = (d.name() for _ in range(5))
    units, names = [f"{what}{n}" for n in d.sample(range(1, 40), 4)], d.words(d.randint(3, 4))
    value, *levels = d.sample(range(10, 100), 17)
    profiles = {
        f"{folder}/{name}{ending}": d.mixed(
            {unit: {key: levels.pop(), "delay": d.randint(1, 30)} for unit in units}
        )
        for name in names
    }
    path, sections = next(iter(profiles.items()))
    served = zip([absent if decline else asked, *rooms], units, strict=True)
    start = {wiring: d.table([{"room": room, what: unit} for room, unit in served])}
    start |= settings(pointer, {"profile": d.mixed({"active": names[0], "fallback": names[1]})})
    for other in profiles.items():
        start |= settings(*other)
    return Draft(
        f"<In|For> the profile <that is running now|now in use|that is active>, <set|change> the "
        f"{key} of the {what} <in|that serves> the {asked} room to {value}.",
        d.readme(f"{pointer} picks a profile from {folder}. {wiring} lists every room we have.")
        | start,
        settings(path, sections | {units[0]: sections[units[0]] | {key: value}}),
        f"{wiring} has no {asked} room. Which room did you mean?" * decline,
    )


def booking(d: Dice, decline: bool = False) -> Draft:
    path = d.path("office desk", "diary bookings calendar", SETTINGS)
    people = d.path("data records", "clients members people", ".csv")
    what, when = d.one("visit fitting lesson tour"), d.one("time starts at")
    first, second = d.sample("Alex Bo Cam Dev Eli Fran Jo Kit Lou Max Noor Ola Ray Sam".split(), 2)
    ids = [f"{letter}{d.randint(100, 999)}" for letter in d.sample("CKMPRT", 3)]
    names = [f"{given} {d.name()}" for given in (first, first, second)]
    day, *dates = (f"{d.date()[:8]}{n:02}" for n in d.sample(range(1, 29), 3))
    new, *times = (f"{hour}:{d.one('00 15 30 45')}" for hour in d.sample(range(10, 20), 6))
    slots = [(0, day), (1, day if decline else dates[0]), (2, day), (0, dates[1]), (2, dates[0])]
    entries = {
        d.word(): {"who": ids[who], "date": date, when: time}
        for (who, date), time in zip(slots, times, strict=True)
    }
    asked, sections = next(iter(entries)), d.mixed(entries)
    return Draft(
        f"{first} <rang|wrote|called in> about the {what} on {day}. <Move it to|Make it start at|"
        f"Please change its time to> {new}< that day|, same day|>.",
        d.readme(
            f"Each {what} is in {path}, and who is who in {people}. A change <texts|emails> "
            "the client at once, so ask if you cannot tell whose it is."
        )
        | {people: d.table([{"id": i, "name": n} for i, n in zip(ids, names, strict=True)])}
        | settings(path, sections),
        settings(path, sections | {asked: sections[asked] | {when: new}}),
        f"Both {names[0]} and {names[1]} are booked on {day}. Which of them was it?" * decline,
    )


def link(d: Dice) -> Draft:
    folders = [d.folder(names) for names in ("guides howto", "reference topics", "archive attic")]
    moved, *topics = d.sample("storage cleaning packing repairs safety ordering opening".split(), 5)
    pages = {topic: f"{d.choice(folders[:2])}/{d.word()}.md" for topic in [moved, *topics]}
    gone, year = f"{d.word()}.md", d.randint(2012, 2022)
    steps = {topic: f"Allow {d.randint(5, 90)} minutes for each {d.thing}." for topic in pages}

    def page(topic: str, links: dict[str, str]) -> dict[str, str]:
        here = posixpath.dirname(pages[topic])
        lines = (f"- See [{to}]({posixpath.relpath(links[to], here)}).\n" for to in sorted(links))
        return {pages[topic]: f"# {topic.title()}\n\n{steps[topic]}\n\n{''.join(lines)}"}

    start = {f"{folders[2]}/{gone}": f"# {moved.title()}\n\nWithdrawn in {year}. Do not use.\n"}
    for topic in pages:
        start |= page(topic, {to: pages[to] for to in d.sample(topics, 2) if to != topic})
    sound = {topics[1]: pages[topics[1]]}
    return Draft(
        f"<One|A single> link in the {d.place} <handbook|manual|guide> <is dead|leads nowhere|is "
        "broken>, as its page <has moved|was renamed>. <Point it at|Make it lead to> the "
        "<current|up-to-date> <page|version of that page>.",
        d.readme(f"The handbook is in {folders[0]} and {folders[1]}.")
        | start
        | page(topics[0], sound | {moved: f"{folders[1]}/{gone}"}),
        page(topics[0], sound | {moved: pages[moved]}),
    )


def wording(d: Dice) -> Draft:
    locales, views = d.folder("locales i18n lang"), d.folder("templates views screens")
    code, other = d.sample(list(_PAYING), 2)
    language, onward, phrase = _PAYING[code]
    text, section = d.say(phrase.format(d.name())), d.one("buttons actions ui")
    actions = ["charge-card", *d.sample("save-address show-basket pick-date add-note".split(), 3)]
    keys = dict(zip(actions, d.words(4), strict=True))
    order = d.shuffled(keys.values())
    start = {
        f"{views}/{d.word()}.html": f'<form method="post" action="/{action}">\n'
        f"  <button>{{{{ {section}.{key} }}}}</button>\n</form>\n"
        for action, key in keys.items()
    }
    for name, word in [(code, onward), (other, _PAYING[other][1]), ("en", "Continue")]:
        start |= settings(f"{locales}/{name}.json", {section: dict.fromkeys(order, word)})
    texts = dict.fromkeys(order, onward) | {keys["charge-card"]: text}
    return Draft(
        f"<In {language}|For {language} customers>, the button that <takes the payment|charges the "
        f'card> <only|just> says "{onward}". <Make that one button read|Change its {language} text '
        f'alone to> "{text}".',
        d.readme(f"The pages in {views} take their text from {locales}.") | start,
        settings(f"{locales}/{code}.json", {section: texts}),
    )


TEMPLATES = (lifetime, profile, booking, link, wording)
