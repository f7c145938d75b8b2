// Moves through a list with j and k, ticks with x, and hands any other letter to the page.
export function listenForKeys(selector, onKey) {
  const rows = [...document.querySelectorAll(selector)];
  for (const row of rows) row.tabIndex = -1;

  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    const at = rows.findIndex((row) => row.contains(event.target));
    const step = { j: 1, k: -1 }[event.key];
    if (step) rows[Math.max(at + step, 0)]?.focus();
    else if (at < 0 || event.repeat) return;
    else if (event.key === "x") rows[at].querySelector("[type=checkbox]")?.click();
    else if (!onKey(event.key, rows[at])) return;
    event.preventDefault();
  });
  return rows;
}
