"""The rubric editor. An item's fields are drawn from its own definition."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.http import QueryDict
from pydantic import ValidationError

from courses.forms import NamesField, PointsField, ProseField
from grading.rubrics.items import TYPES, Item
from grading.rubrics.items.base import Offer
from grading.rubrics.presets import presets
from grading.rubrics.rubric import MOST_ITEMS, stored
from grading.rubrics.shown import ShownItem


def _field(schema: dict[str, Any], choices: Sequence[str] | None) -> forms.Field:
    optional = "anyOf" in schema
    shape = schema["anyOf"][0] if optional else schema
    options = {"label": schema["title"], "help_text": schema.get("description", "")}
    if (choices := shape.get("enum", choices)) is not None:
        pairs = [(one, one or "nothing in particular") for one in choices]
        return forms.ChoiceField(choices=pairs, required="" not in choices, **options)
    if shape["type"] == "integer":
        return forms.IntegerField(required=not optional, **options)
    if shape["type"] == "number":
        return PointsField(required=not optional, max_value=None, **options)
    kinds: dict[str, type[forms.Field]] = {
        "boolean": forms.BooleanField,
        "array": NamesField,
        "string": forms.CharField,
    }
    return kinds[shape["type"]](required=False, **options)


class ItemForm(forms.Form):
    type = forms.CharField(widget=forms.HiddenInput)
    id = forms.CharField(widget=forms.HiddenInput)
    title = forms.CharField(required=False, max_length=200)
    points = PointsField()

    def __init__(self, kind: str, offer: Offer, number: int, data: Any) -> None:
        super().__init__(data, prefix=str(number))
        self.definition = TYPES[kind]
        self.item: Item | None = None
        choices = {"group": offer.test_groups, "part": ["", *offer.parts]}
        for name, schema in self.definition.model_json_schema()["properties"].items():
            if name not in self.fields:
                self.fields[name] = _field(schema, choices.get(name))
        self._offer = offer
        self.full_clean()

    def clean(self) -> None:
        if self.errors:
            return
        try:
            item = self.definition.model_validate(self.cleaned_data)
        except ValidationError as error:
            for one in error.errors():
                self.add_error(str(one["loc"][0]), f"{one['msg']}.")
            return
        self.fields["title"].widget.attrs["placeholder"] = item.describe()
        if why := item.misfit(self._offer):
            self.add_error(None, f"It cannot be scored: {why}.")
        else:
            self.item = item


class RubricEditor:
    """The items as they stand in the browser, after the button that was pressed."""

    def __init__(self, saved: Sequence[Item], offer: Offer, posted: QueryDict | None) -> None:
        self._offer = offer
        rows = [item.model_dump() for item in saved] if posted is None else self._edited(posted)
        self.forms = [
            ItemForm(row["type"], offer, at, {f"{at}-{name}": _text(v) for name, v in row.items()})
            for at, row in enumerate(rows[:MOST_ITEMS])
        ]

    @property
    def rubric(self) -> list[Item] | None:
        items = [form.item for form in self.forms if form.item]
        return items if len(items) == len(self.forms) else None

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps(stored(self.rubric or [])).encode()).hexdigest()

    @property
    def additions(self) -> dict[str, dict[str, str]]:
        return {
            "Presets": {name: name for name in presets(self._offer)},
            "Items": {name: kind.label for name, kind in TYPES.items()},
        }

    def _edited(self, posted: QueryDict) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for at in range(MOST_ITEMS):
            if posted.get(f"{at}-type") in TYPES and posted.get("remove") != str(at):
                own = (name for name in posted if name.startswith(f"{at}-"))
                rows.append({name.partition("-")[2]: posted[name] for name in own})
        if "add" not in posted:
            return rows
        if (chosen := posted.get("addition", "")) in TYPES:
            groups = {"group": next(iter(self._offer.test_groups), "")} if chosen == "tests" else {}
            return [*rows, TYPES[chosen].model_validate(groups).model_dump()]
        used = {row.get("id") for row in rows}
        added = presets(self._offer).get(chosen, [])
        return rows + [item.model_dump() for item in added if item.id not in used]


def _text(value: Any) -> Any:
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:.10g}" if isinstance(value, float) else value


class MarkForm(forms.Form):
    item = forms.CharField(max_length=40)
    points = PointsField(required=False)
    comment = forms.CharField(required=False, max_length=5000)


class MarksForm(forms.Form):
    """All of a submission's items that a person marks."""

    def __init__(self, items: Sequence[ShownItem], **options: Any) -> None:
        super().__init__(**options)
        self._items = [item for item in items if item.is_manual]
        for item in self._items:
            self.fields[f"points-{item.id}"] = PointsField(
                label=f"{item.title}, out of {item.points:g}",
                max_value=item.points,
                initial=item.earned,
                widget=forms.NumberInput({"data-key": "m", "step": "any"}),
            )
            self.fields[f"comment-{item.id}"] = ProseField(
                label="Comment on it", required=False, initial=item.evidence * item.marked
            )

    def changed_marks(self) -> Iterator[tuple[str, float, str]]:
        for item in self._items:
            names = f"points-{item.id}", f"comment-{item.id}"
            if not set(names).isdisjoint(self.changed_data):
                yield item.id, self.cleaned_data[names[0]], self.cleaned_data[names[1]]
