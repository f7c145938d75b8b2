import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rest_framework import serializers
from rest_framework.exceptions import ParseError, ValidationError

from customers.json_input import MAX_DEPTH, MOST_ERRORS, LimitedDict, LimitedList, StorableJSONParser


class Row(serializers.Serializer):
    sizes = LimitedList(child=serializers.IntegerField(), max_length=100)
    options = LimitedDict(child=serializers.IntegerField(), max_length=2, required=False)


def checked(rows):
    body = LimitedList(child=Row(), max_length=50, data=rows)
    return body.validated_data if body.is_valid() else json.dumps(body.errors)


def parse(value):
    return StorableJSONParser().parse(io.BytesIO(json.dumps(value).encode()))


def test_a_list_over_its_limit_is_refused_before_its_rows_are_read():
    assert checked([{"sizes": ["1"], "options": {"a": 1}}] * 50) == [{"sizes": [1], "options": {"a": 1}}] * 50
    assert checked([{}] * 51) == '{"non_field_errors": ["Ensure this field has no more than 50 elements."]}'
    assert "no more than 2 keys" in checked([{"sizes": [], "options": dict.fromkeys("abc", "x")}])
    assert "Expected a list" in checked({"sizes": []})


def test_errors_name_their_rows_and_are_capped_however_lists_nest():
    assert checked([{"sizes": []}, {"sizes": [1, "x"]}]) == '{"1": {"sizes": {"1": ["A valid integer is required."]}}}'
    for bad in (1, 19, 100):
        errors = checked([{"sizes": ["x"] * bad}] * 50)
        assert MOST_ERRORS <= errors.count("valid integer") < 2 * MOST_ERRORS
        assert "not checked" in errors


_texts = st.text("a鞋\0😀", max_size=2)


@given(st.recursive(_texts | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(_texts, inner)))
def test_json_is_refused_exactly_when_it_holds_a_nul(value):
    if "\\u0000" in json.dumps(value):
        with pytest.raises(ValidationError):
            parse(value)
    else:
        assert parse(value) == value


def test_the_field_with_half_a_surrogate_is_named_and_depth_is_limited():
    with pytest.raises(ValidationError, match="note"):
        parse({"rows": [{"name": "fine", "note": ["\ud83d"]}]})
    deepest = json.loads("[" * MAX_DEPTH + "1" + "]" * MAX_DEPTH)
    assert parse(deepest) == deepest
    with pytest.raises(ParseError, match="20 levels"):
        parse([deepest])
