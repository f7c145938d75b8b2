// Stacked bars by day, drawn with the theme's copy of Chart.js and drawn again when light turns to dark.
const COLOURS = ["#0f766e", "#5eead4", "#60a5fa", "#f59e0b", "#e11d48"]; // as .rg-outcomes in pages.css

function draw(box) {
  const { labels, series } = JSON.parse(box.querySelector("script").textContent);
  const canvas = box.querySelector("canvas");
  const style = getComputedStyle(box);
  const [color, line] = ["--rg-muted", "--rg-line"].map((name) => style.getPropertyValue(name));
  const datasets = Object.entries(series).map(([label, data], n) => ({ label, data, backgroundColor: COLOURS[n], borderRadius: 3, maxBarThickness: 32 }));
  Chart.getChart(canvas)?.destroy();
  new Chart(canvas, {
    type: "bar",
    data: { labels, datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: { legend: { position: "bottom", labels: { color, boxWidth: 10, boxHeight: 10 } } },
      scales: {
        x: { stacked: true, grid: { display: false }, ticks: { color, maxRotation: 0, maxTicksLimit: 8 } },
        y: { stacked: true, border: { display: false }, grid: { color: line }, ticks: { color, precision: 0, maxTicksLimit: 5 } },
      },
    },
  });
}

const drawAll = () => document.querySelectorAll(".rg-chart").forEach(draw);
new MutationObserver(drawAll).observe(document.documentElement, { attributeFilter: ["class"] });
window.addEventListener("load", drawAll);
