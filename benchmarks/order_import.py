"""Time and peak memory of `import_orders` on generated files, each into an empty embedded database.

python benchmarks/order_import.py [--sizes 25000 50000 100000] [--formats csv json xlsx]
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import openpyxl

MANAGE = [sys.executable, str(Path(__file__).resolve().parents[1] / "manage.py")]


def rows(orders: int) -> Iterator[dict[str, str]]:
    """Two items an order, three orders a buyer."""
    for number in range(orders):
        for item in range(2):
            yield {
                "id": str(1_000_000 + number),
                "customer_id": f"buyer-{number // 3}",
                "email": f"buyer{number // 3}@example.com",
                "status": "shipped",
                "placed_at": f"2026-03-{number % 28 + 1:02} 09:{number % 60:02}:00",
                "currency": "USD",
                "total": f"{number % 900 + 20}.50",
                "address": f"{number} Alder Lane, Portland",
                "item": f"Product {(number + item) % 5000}",
                "quantity": "1",
                "price": "10.25",
            }


def write(path: Path, orders: int) -> None:
    header = list(next(rows(1)))
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        sheet.append(header)
        for row in rows(orders):
            sheet.append(list(row.values()))
        book.save(path)
        return
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            table = csv.DictWriter(file, header)
            table.writeheader()
            table.writerows(rows(orders))
        else:
            file.writelines(f"{',' if place else '['}{json.dumps(row)}" for place, row in enumerate(rows(orders)))
            file.write("]")


def measure(kind: str, orders: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"DATA_DIR": folder, "DATABASE_URL": "", "REDIS_URL": ""}
        write(path := Path(folder) / f"orders.{kind}", orders)
        subprocess.run([*MANAGE, "migrate", "--verbosity=0"], env=environment, check=True)
        started = time.monotonic()
        process = subprocess.Popen([*MANAGE, "import_orders", path], env=environment, stdout=subprocess.PIPE)
        _, _, usage = os.wait4(process.pid, 0)
        seconds = time.monotonic() - started
        if f"{orders} created" not in process.communicate()[0].decode():
            sys.exit(f"The import of {orders} orders from {kind} failed.")
        processor, memory = usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
        return f"| {kind} | {orders:,} | {seconds:.0f} s | {processor:.1f} s | {memory:.0f} MB |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[25_000, 50_000, 100_000])
    parser.add_argument("--formats", nargs="+", choices=["csv", "json", "xlsx"], default=["csv", "json", "xlsx"])
    options = parser.parse_args()
    print("| Format | Orders | Elapsed | Processor | Peak memory |\n|---|---|---|---|---|")
    for kind in options.formats:
        for size in options.sizes:
            print(measure(kind, size), flush=True)
