// Gives the theme's own markup what keyboards and screen readers need, without forking its templates.
document.addEventListener("DOMContentLoaded", () => {
  const words = document.getElementById("rg-words").dataset;
  const each = (selector, repair) => document.querySelectorAll(selector).forEach(repair);
  const onlyIcon = (element) => element.textContent.trim() === (element.querySelector(".material-symbols-outlined") ?? element).textContent.trim();

  each("#main", (main) => (main.role = "main"));
  each("#content", (content) => (content.tabIndex = -1));
  each("#searchbar, #searchbar-submit", (control) => (control.ariaLabel = words.search));
  each("select[name=action]", (select) => (select.ariaLabel = words.action));
  each("#result_list td[data-label] :is(select, input:not([type=hidden], [aria-label]))", (field) => {
    field.ariaLabel = `${field.closest("tr").querySelector("[class*=field-]").textContent.trim()}: ${field.closest("td").dataset.label}`;
  });

  // The theme writes a chosen file's name into the first text box near it, and fails if there is none.
  each("input[type=file].rg-input", (file) => file.after(Object.assign(document.createElement("input"), { type: "text", hidden: true })));

  // An icon is a ligature, so a screen reader would read out "chevron_right".
  each(".material-symbols-outlined:not([x-on\\:click])", (icon) => (icon.ariaHidden = "true"));

  // The theme listens for clicks on elements that the keyboard cannot reach.
  each("[x-on\\:click]:not(button, input, [href]:not([href='#']), #changelist-filter-close)", (control) => {
    Object.assign(control, { role: "button", tabIndex: 0 });
    if (control.querySelector(".material-symbols-outlined") ? onlyIcon(control) : control.title) control.ariaLabel = control.title || words.more;
    control.addEventListener("keydown", (event) => {
      if (event.target !== control || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      control.click();
    });
  });
});
