"""Makes up a value that fits a JSON schema, or Gemini's form of one."""

import math
import re
from dataclasses import dataclass
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from ax_audit.drill.endpoint.wire import Json
from ax_audit.drill.standin.exchange import field_of

# Past this depth a value takes the shortest way out, so that a recursive schema ends.
_DEEP = 6
# Tools really run, so every address is one that is reserved and leads nowhere.
_FORMATS = {
    "date-time": "2000-01-{day:02}T12:00:00Z",
    "date": "2000-01-{day:02}",
    "time": "12:00:{day:02}Z",
    "duration": "P{number}D",
    "email": "stand-in-{number}@example.invalid",
    "hostname": "stand-in-{number}.invalid",
    "uri": "https://example.invalid/{number}",
    "url": "https://example.invalid/{number}",
    "ipv4": "192.0.2.{day}",
    "ipv6": "2001:db8::{day}",
    "uuid": "00000000-0000-4000-8000-{number:012}",
}
_CATEGORIES = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " ", "CATEGORY_NOT_WORD": "-"}


@dataclass(frozen=True, slots=True)
class Sampler:
    """Numbers and choices follow `number`, free text holds `mark` too, and every boolean is `flag`."""

    root: Json
    number: int
    mark: str
    flag: bool

    def arguments(self) -> Any:
        return self._value({"type": "object"} | self.root, self.number, 0)

    def value(self) -> Any:
        return self._value(self.root, self.number, 0)

    def _value(self, given: Json | bool, number: int, depth: int) -> Any:
        schema = self._flat(given, depth)
        if "const" in schema:
            return schema["const"]
        if choices := schema.get("enum"):
            return choices[(number - 1) % len(choices)]
        match _kind(schema, depth):
            case "object":
                properties = schema.get("properties") or {}
                names = schema.get("required") or (properties if depth < _DEEP else ())
                return {name: self._value(properties.get(name, {}), number, depth + 1) for name in names}
            case "array":
                fixed = schema.get("prefixItems") or schema.get("items", {})
                if not isinstance(fixed, list):
                    usual = min(int(depth < _DEEP), int(_bound(schema, "maxItems", 1)))
                    fixed = [fixed] * max(usual, int(_bound(schema, "minItems", 0)))
                return [self._value(item, number + index, depth + 1) for index, item in enumerate(fixed)]
            case "integer" | "number" as kind:
                return _number(schema, number, whole=kind == "integer")
            case "boolean":
                return self.flag
            case "null":
                return None
        return _string(schema, number, self.mark)

    def _flat(self, given: Json | bool, depth: int) -> Json:
        """The schema with its reference followed, its `allOf` merged and one of its alternatives taken."""
        schema = dict(given) if isinstance(given, dict) else {}
        parts = list(schema.pop("allOf", ()))
        if reference := schema.pop("$ref", None):
            target = self.root
            for name in reference.split("/")[1:]:
                target = target[name.replace("~1", "/").replace("~0", "~")]
            parts.append(target)
        if options := schema.pop("anyOf", None) or schema.pop("any_of", None) or schema.pop("oneOf", None):
            if depth < _DEEP:
                parts.append(min(options, key=lambda option: option.get("type") == "null"))
            else:
                parts.append(min(options, key=lambda option: "$ref" in option or "properties" in option))
        for part in (self._flat(each, depth) for each in parts):
            properties = part.get("properties", {}) | schema.get("properties", {})
            required = [*part.get("required", ()), *schema.get("required", ())]
            schema = part | schema | {"properties": properties, "required": required}
        return schema


def _kind(schema: Json, depth: int) -> str:
    kind = schema.get("type") or ("object" if schema.get("properties") else "array" if "items" in schema else "string")
    if isinstance(kind, list):
        kind = min(kind, key=lambda each: (each == "null") == (depth < _DEEP))
    return str(kind).lower()


def _bound(schema: Json, name: str, default: float) -> float:
    """Anthropic's clients move a bound into the description, as in "{maximum: 5}", and still enforce it."""
    described = re.search(rf"[{{ ]{name}: (-?\d+(\.\d+)?)[,}}]", str(schema.get("description")))
    return float(field_of(schema, name, described[1] if described else default))


def _number(schema: Json, wanted: int, whole: bool) -> float:
    above, below = _bound(schema, "exclusiveMinimum", -math.inf), _bound(schema, "exclusiveMaximum", math.inf)
    low, high = max(_bound(schema, "minimum", above), above), min(_bound(schema, "maximum", below), below)
    step: float = schema.get("multipleOf", 1)
    nearest = round(min(max(wanted * step, low), high) / step)
    for value in (nearest * step, (nearest + 1) * step, (nearest - 1) * step):
        if low <= value <= high and above < value < below:
            return int(value) if whole else value
    return (low + high) / 2


def _string(schema: Json, number: int, mark: str) -> str:
    template = _FORMATS.get(schema.get("format", ""), "stand-in-{mark}-{number}")
    text = template.format(number=number, mark=mark, day=(number - 1) % 28 + 1)
    shortest = int(_bound(schema, "minLength", 0))
    text = text.ljust(shortest, "x")
    text = text[max(len(text) - int(_bound(schema, "maxLength", len(text))), 0) :]
    try:
        if (pattern := schema.get("pattern")) and not re.search(pattern, text):
            return _matching(_parser.parse(pattern), max(shortest, 1))
    except re.error:  # JavaScript's syntax is not all Python's
        pass
    return text


def _matching(parsed: Any, repeats: int) -> str:
    """A plain string for a parsed pattern. Lookarounds and back references are passed over."""
    text = ""
    for operation, operand in parsed:
        match operation.name:
            case "LITERAL":
                text += chr(operand)
            case "RANGE":
                text += chr(operand[0])
            case "CATEGORY":
                text += _CATEGORIES.get(operand.name, "a")
            case "IN" if operand[0][0].name != "NEGATE":
                text += _matching(operand[:1], repeats)
            case "IN" | "ANY" | "NOT_LITERAL":
                text += "x"
            case "BRANCH":
                text += _matching(operand[1][0], repeats)
            case "SUBPATTERN":
                text += _matching(operand[-1], repeats)
            case "MAX_REPEAT" | "MIN_REPEAT":
                text += _matching(operand[2], 1) * min(max(operand[0], repeats), operand[1])
    return text
