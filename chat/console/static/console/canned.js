// Typing "/" at the start of the box lists the canned replies; what follows it narrows the list.
const TRIGGER = /^[/／、]/; // Chinese input methods turn the slash key into 、

export function setUpCannedReplies(text, onInserted) {
  const list = document.getElementById("canned");
  const visible = () => [...list.children].filter((option) => !option.hidden);
  let current;

  function highlight(option) {
    current?.removeAttribute("aria-selected");
    current = option;
    list.hidden = !option;
    if (!option) return text.removeAttribute("aria-activedescendant");
    option.setAttribute("aria-selected", "true");
    option.scrollIntoView({ block: "nearest" });
    text.setAttribute("aria-activedescendant", option.id);
  }

  function show(query) {
    for (const option of list.children) option.hidden = !option.textContent.toLowerCase().includes(query.toLowerCase());
    const byTitle = (option) => option.firstChild.textContent.toLowerCase().includes(query.toLowerCase());
    highlight(visible().find(byTitle) ?? visible()[0]);
  }

  function insert(option) {
    if (TRIGGER.test(text.value)) text.value = "";
    text.setRangeText(option.dataset.text, text.selectionStart, text.selectionEnd, "end");
    const blank = /\{\w+\}/.exec(text.value);
    if (blank) text.setSelectionRange(blank.index, blank.index + blank[0].length);
    highlight(null);
    onInserted();
  }

  text.addEventListener("input", () => (TRIGGER.test(text.value) ? show(text.value.slice(1)) : highlight(null)));
  text.addEventListener("blur", () => highlight(null));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the box keeps the focus
  list.addEventListener("click", ({ target }) => target.closest("li") && insert(target.closest("li")));
  document.getElementById("show-canned")?.addEventListener("click", () => {
    text.focus();
    show("");
  });

  return {
    handles({ key }) {
      if (list.hidden) return false;
      const options = visible();
      const step = { ArrowDown: 1, ArrowUp: -1 }[key];
      if (step) highlight(options.at((options.indexOf(current) + step) % options.length));
      else if (key === "Enter") insert(current);
      else if (key === "Escape") highlight(null);
      else return false;
      return true;
    },
  };
}
