// The list of memories by keyboard: a letter runs an action on the ticked rows, or else on the row in focus.
import { listenForKeys } from "./keys.js";

const ACTIONS = { v: "verify", p: "pin", m: "mask", d: "delete_selected" };

listenForKeys("#result_list tbody tr:has(.action-select)", (key, row) => {
  const form = row.closest("form");
  if (key === "e") row.querySelector("a").click();
  const option = form.querySelector(`[name=action] [value="${ACTIONS[key]}"]`);
  if (!option) return false;
  if (!form.querySelector(".action-select:checked")) row.querySelector(".action-select").click();
  option.selected = true;
  form.requestSubmit(form.querySelector("[name=index]"));
  return true;
});
