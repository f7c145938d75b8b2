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


Text = str | dict[Literal["en", "zh"], str]


class Goods(Strict):
    """An item of an order, or a variant of a product."""

    name: Text = ""
    price: Decimal
    quantity: int = 1
    stock: int | None = None
    sku: str = ""
    options: dict[str, Text] = {}


class Listing(Strict):
    name: Text
    description: Text = ""
    variants: list[Goods]


class Purchase(Strict):
    item: Text = ""
    items: list[Goods] = []
    status: Literal["pending", "shipped", "delivered", "cancelled", "refunded"]
    placed_days_ago: int
    delivered_days_ago: int | None = None
    total: Decimal | None = None
    tracking_number: str = ""
    scans: list[Text] = []  # a day apart, up to yesterday
    due_in_days: int | None = None
    address: Text = ""
    email: str = ""
    someone_elses: bool = False


class Step(Strict):
    say: str | None = None
    press: str | None = None
    pick: dict[str, int] = {}
    staff: str | None = None
    decide: Literal["approve", "reject"] | None = None
    new_session: bool = False
    state: dict[str, Any] = {}
    has: list[str] = []
    lacks: list[str] = []
    buttons: list[str] = []
    tickets: list[str] | None = None
    open_tickets: list[str] | None = None
    ticket: dict[str, Any] = {}
    orders: dict[str, str] = {}
    addresses: dict[str, list[str]] = {}
    silent: bool = False

    @model_validator(mode="after")
    def _one_message(self) -> "Step":
        if sum(each is not None for each in (self.say, self.press, self.pick or None, self.staff, self.decide)) != 1:
            raise ValueError("a step needs either `say` or `press`, or `pick`, `staff` or `decide`")
        return self


class Dialogue(Strict):
    name: str
    language: Literal["en", "zh"]
    guest: bool = False
    orders: dict[str, Purchase]
    products: dict[str, Listing] = {}
    steps: list[Step]


def load(paths: Iterable[Path] = (FOLDER,)) -> list[Dialogue]:
    """Every dialogue in these files and folders."""
    files = [file for path in paths for file in (sorted(path.glob("*.toml")) if path.is_dir() else [path])]
    return [dialogue for file in files for dialogue in _read(file)]


def _read(path: Path) -> list[Dialogue]:
    basket = tomllib.loads(BASKET.read_text(encoding="utf-8"))
    try:
        script = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        orders, products = (basket[name] | script.get(name, {}) for name in ("orders", "products"))
        return [
            Dialogue(
                **{"language": script.get("language", "en"), **fields, "name": f"{path.stem}: {name}"}
                | {"orders": {key: orders[key] for key in fields.get("orders", basket["usual"])}}
                | {"products": {key: products[key] for key in fields.get("products", ())}}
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
