"""Reads a request's JSON, refusing what a database could not store and lists that are too long."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import IO, Any

from rest_framework import serializers
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.parsers import JSONParser

MAX_DEPTH = 20
MOST_ERRORS = 20
KEY_CHARACTERS = 500
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class LimitedList(serializers.ListSerializer):
    """`LimitedList(child=Row(), max_length=100)`: the length is checked first, then rows until a few have failed."""

    def __init__(self, *args: Any, max_length: int | None, **options: Any) -> None:
        super().__init__(*args, **options)
        self.max_length = max_length

    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list) or not data or len(data) > (self.max_length or len(data)):
            return super().to_internal_value(data)
        return list(_validated(self.child, enumerate(data)).values())


class LimitedDict(serializers.DictField):
    """The same for an object whose keys are the sender's own."""

    def __init__(self, *, max_length: int, **options: Any) -> None:
        super().__init__(**options)
        self.max_length = max_length

    def run_child_validation(self, data: dict[str, Any]) -> dict[str, Any]:
        if len(data) > self.max_length:
            raise ValidationError(f"Ensure this field has no more than {self.max_length} keys.")
        if any(len(key) > KEY_CHARACTERS for key in data):
            raise ValidationError(f"A key has at most {KEY_CHARACTERS} characters.")
        return _validated(self.child, data.items())


def _validated(field: Any, rows: Iterable[tuple[Any, Any]]) -> dict[Any, Any]:
    errors: dict[Any, Any] = {}
    valid, failures = {}, 0
    for place, row in rows:
        try:
            valid[place] = field.run_validation(row)
        except ValidationError as error:
            errors[place] = error.detail
            failures += _count(error.detail)
            if failures >= MOST_ERRORS:
                errors.setdefault("non_field_errors", ["Too many errors: any rows after these were not checked."])
                break
    if errors:
        raise ValidationError(errors)
    return valid


def _count(detail: Any) -> int:
    return sum(map(_count, detail.values())) if isinstance(detail, dict) else 1


class StorableJSONParser(JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            data = super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise _too_deep() from None
        _check(data)
        return data


def _check(data: Any) -> None:
    """A level at a time, which is several times quicker than a call for each value."""
    level, texts = [data], []
    for _ in range(MAX_DEPTH + 1):
        objects = [each for each in level if type(each) is dict]
        texts += [each for each in level if type(each) is str]
        texts += set().union(*objects)
        lists = [each for each in level if type(each) is list]
        if not (level := [*chain.from_iterable(lists), *chain.from_iterable(map(dict.values, objects))]):
            break
    else:
        raise _too_deep()
    if _UNSTORABLE.search("".join(texts)):
        field = next(_unstorable_fields(data, "body"))
        raise ValidationError({field[:KEY_CHARACTERS]: ["Holds a NUL character or half of a surrogate pair."]})


def _unstorable_fields(value: Any, field: str) -> Iterator[str]:
    if isinstance(value, str) and _UNSTORABLE.search(value):
        yield field
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _unstorable_fields(key, field)
            yield from _unstorable_fields(inner, key)
    elif isinstance(value, list):
        for inner in value:
            yield from _unstorable_fields(inner, field)


def _too_deep() -> ParseError:
    return ParseError(f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.")
