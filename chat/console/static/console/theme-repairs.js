// Gives the theme's own markup what keyboards and screen readers need, without forking its templates.
document.addEventListener("DOMContentLoaded", () => {
  const each = (selector, repair) => document.querySelectorAll(selector).forEach(repair);
  const words = document.getElementById("rg-sidebar")?.dataset ?? {};

  each("#main", (main) => main.setAttribute("role", "main"));
  each("#content", (content) => (content.tabIndex = -1));
});
