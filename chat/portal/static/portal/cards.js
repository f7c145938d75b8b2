// What a reply may show beside its text: orders, products, and items to choose from.
import { day, money, stamp, time, word } from "./dom.js";

export function drawOrder(order) {
  const scan = order.last_scan;
  const [node, slots] = stamp("order", {
    items: order.items.join(" · "),
    status: word(`order-${order.status}`),
    number: order.id,
    placed: day(order.placed_at),
    total: money(order.total, order.currency),
    shipment: Boolean(order.tracking_number),
    tracking: [order.carrier, order.tracking_number].filter(Boolean).join(" "),
    expected: Boolean(order.estimated_delivery),
    estimate: order.estimated_delivery && day(order.estimated_delivery),
    scanned: Boolean(scan),
    scan: scan?.text ?? scan,
    scannedAt: scan?.text && `${day(scan.at)} ${time(scan.at)}`,
  });
  slots.status.classList.add(order.status);
  return node;
}

export const drawPair = (name, value) => stamp("pair", { name, value })[0];

export function drawProduct(product) {
  const offered = Object.entries(product.options ?? {}).filter(([, values]) => values.length);
  const [node, slots] = stamp("product", {
    name: product.name,
    price: product.price && money(product.price, product.currency),
    stock: typeof product.in_stock === "boolean" && word(product.in_stock ? "in-stock" : "out-of-stock"),
    options: offered.map(([name, values]) => drawPair(name, values.join(" · "))),
  });
  slots.stock.classList.toggle("available", Boolean(product.in_stock));
  return node;
}

export function drawPicker({ action, label, items }, onPress) {
  const rows = items.map(drawPickerRow);
  const [form, { submit }] = stamp("picker", { rows: rows.map((row) => row.node), submit: label });
  const ticked = () => rows.filter((row) => row.tick.checked);
  form.addEventListener("change", () => (submit.disabled = !ticked().length));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const names = ticked().map(({ item, count }) => (item.quantity > 1 ? `${item.label} × ${count.valueAsNumber}` : item.label));
    onPress(names.join("\n"), action + ticked().map(({ item, count }) => `${item.index}x${count.valueAsNumber}`).join(","));
  });
  return form;
}

function drawPickerRow(item) {
  const [node, { tick, count }] = stamp("picker-row", { label: item.label, several: item.quantity > 1, most: `/ ${item.quantity}` });
  count.max = count.value = item.quantity;
  count.ariaLabel = `${word("quantity")}: ${item.label}`;
  tick.addEventListener("change", () => (count.disabled = !tick.checked));
  return { node, tick, count, item };
}
