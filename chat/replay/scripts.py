"""The format of a dialogue file, described in docs/tasks.md."""

import tomllib
from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

FOLDER = Path(__file__).parent / "dialogues"
BASKET = Path(__file__).parent / "basket.toml"


class BadScript(Exception):
    """Its message names the file and the fault."""


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Purchase(Strict):
    item: dict[Literal["en", "zh"], str]
    status: Literal["pending", "shipped", "delivered", "cancelled", "refunded"]
    placed_days_ago: int
    delivered_days_ago: int | None = None
    total: Decimal = Decimal("59.00")
    tracking_number: str = ""
    email: str = ""
    someone_elses: bool = False


class Step(Strict):
    say: str | None = None
    press: str | None = None
    new_session: bool = False
    state: dict[str, Any] = {}
    has: list[str] = []
    lacks: list[str] = []
    tickets: list[str] | None = None
    orders: dict[str, str] = {}
    silent: bool = False

    @model_validator(mode="after")
    def _one_message(self) -> "Step":
        if (self.say is None) == (self.press is None):
            raise ValueError("a step needs either `say` or `press`")
        return self


class Dialogue(Strict):
    name: str
    language: Literal["en", "zh"]
    guest: bool = False
    orders: dict[str, Purchase]
    steps: list[Step]


def load(paths: Iterable[Path] = (FOLDER,)) -> list[Dialogue]:
    """Every dialogue in these files and folders."""
    files = [file for path in paths for file in (sorted(path.glob("*.toml")) if path.is_dir() else [path])]
    return [dialogue for file in files for dialogue in _read(file)]


def _read(path: Path) -> list[Dialogue]:
    basket = tomllib.loads(BASKET.read_text(encoding="utf-8"))
    try:
        script = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        known = basket["orders"] | script.get("orders", {})
        return [
            Dialogue(
                **{"language": script.get("language", "en"), **fields, "name": f"{path.stem}: {name}"}
                | {"orders": {key: known[key] for key in fields.get("orders", basket["usual"])}}
            )
            for name, fields in script["dialogues"].items()
        ]
    except OSError as error:
        raise BadScript(f"{path}: {error.strerror}") from error
    except KeyError as error:
        raise BadScript(f"{path}: {error} is not defined") from error
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadScript(f"{path}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
    except (ValueError, TypeError, AttributeError) as error:
        raise BadScript(f"{path} is not a dialogue file: {error}") from error
