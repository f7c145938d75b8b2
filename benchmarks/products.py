"""A product question through the API's views, against an ordinary turn, with a large generated catalogue.

python -m benchmarks.products [--variants 50000]
python -m config.services benchmarks.products      on PostgreSQL and Redis
"""

import argparse
import random
from collections.abc import Iterator
from statistics import median

from benchmarks import chatter
from benchmarks.turns import Chat, call_command, client, demo, milliseconds, run_jobs, startup  # sets Django up
from shop.catalogue import search
from shop.models import Product, Variant

SIZES = ["XS", "S", "M", "L", "XL"]
# Kinds, materials, uses, and the two halves of a brand's name.
WORDS = {
    "en": (
        "jacket sweater shirt dress coat hat glove scarf trousers shorts vest hoodie skirt sock pyjamas",
        "cotton wool linen silk denim nylon fleece leather",
        "hiking work summer winter travel running evenings school",
        "Bra Cor Del Fen Gal Hol Ka Lum Mar Nor",
        "ia on et ix um",
    ),
    "zh": (
        "外套 毛衣 衬衫 连衣裙 大衣 帽子 手套 围巾 长裤 短裤 背心 卫衣 半身裙 袜子 睡衣",
        "纯棉 羊毛 亚麻 真丝 牛仔 尼龙 抓绒 真皮",
        "徒步 通勤 夏天 冬天 旅行 跑步 聚会 上学",
        "青 云 岚 森 澜 禾 屿 墨 川 栖",
        "舟 野 合 语 间",
    ),
}
QUESTIONS = {
    "en": ["is the {name} in stock in size M?", "how much is the {name}?", "can you recommend a {kind} for {use}?"],
    "zh": ["{name}有M码的吗", "{name}多少钱", "推荐一款适合{use}的{kind}"],
}


def designs(count: int) -> Iterator[dict[str, str]]:
    chance = random.Random(1)
    for number in range(count):
        language = "zh" if number % 2 else "en"
        kind, material, use, *brand = (chance.choice(words.split()) for words in WORDS[language])
        gap = " " * (language == "en")
        name = gap.join(["".join(brand), material, kind, str(number)])
        told = f"A {material} {kind} made for {use}." if gap else f"{material}{kind}，适合{use}。"
        yield {"language": language, "name": name, "kind": kind, "use": use, "material": material, "told": told}


def as_product(number: int, design: dict[str, str]) -> dict[str, object]:
    variants = [
        {"sku": f"{number}-{size}", "options": {"size": size}, "price": f"{20 + number % 80}.00", "stock": number % 7}
        for size in SIZES
    ]
    facts = {"name": design["name"], "description": design["told"], "attributes": {"material": design["material"]}}
    return {"id": f"b{number}", "currency": "USD", "variants": variants, **facts}


def stock(everything: list[dict[str, str]]) -> None:
    service, rows = client("service"), [as_product(*pair) for pair in enumerate(everything)]
    for start in range(0, len(rows), 1000):
        assert service.post("/api/v1/products", rows[start : start + 1000]).status_code == 200


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=50_000)
    everything = list(designs(parser.parse_args().variants // len(SIZES)))
    call_command("migrate", verbosity=0)
    startup.load_models()
    demo.load()
    print(f"storing: {milliseconds(lambda: stock(everything)) / 1000:.1f} s")
    print(f"embedding: {milliseconds(run_jobs) / 1000:.1f} s")
    print(f"{Product.objects.count()} products, {Variant.objects.count()} variants")
    print(f"a process's first search: {milliseconds(lambda: (search.names('hat'), search.described('hat'))):.0f} ms")

    said, chance = chatter.messages(), random.Random(2)
    ordinary, asked, by_name, by_description, shown = [], [], [], [], 0
    for _ in range(10):
        chat, shopper = Chat(), Chat()
        for _ in chatter.LINES:
            design = chance.choice(everything)
            question = chance.choice(QUESTIONS[design["language"]]).format(**design)
            ordinary.append(chat.say(next(said)))
            asked.append(shopper.say(question))
            by_name.append(milliseconds(lambda: search.names(question)))  # noqa: B023
            by_description.append(milliseconds(lambda: search.load(search.described(question))))  # noqa: B023
            latest = shopper.api.get(shopper.url).json()["results"][-1]
            shown += bool(latest.get("products"))
    print(f"by name: {median(by_name):.1f} ms; by description, with loading: {median(by_description):.1f} ms")
    print(f"{shown} of {len(asked)} product questions were answered with products")
    ratio = median(asked) / median(ordinary)
    print(f"a product question: {median(asked):.1f} ms; an ordinary turn: {median(ordinary):.1f} ms; {ratio:.2f} x")
