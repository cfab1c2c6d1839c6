// Keys that are pressed while the page changes are held, and then act on the new page, in order.
import { $, all, CONTROLS, FIELDS, toast } from "./page.js";

const held = [];
let holds = 0;
const isCommand = (event) => (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
const isText = (event) => [...event.key].length === 1 && !isCommand(event);
const isOnward = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey);

export const isHolding = () => holds > 0;
export const holdKeys = () => holds++;

// If the page did not change as the TA meant, their keys would act on the wrong thing, so they are only shown.
export function releaseKeys(hasArrived) {
  if (!hasArrived) giveBack();
  holds--;
  while (held.length && !holds) {
    const event = held.shift();
    if (!shortcut(event) && !imitate(event) && isText(event)) held.unshift(event), giveBack();
  }
}

// Types the held keys into the field that has the focus, up to the first that would leave it.
export function typeHeldKeys() {
  const stays = (event) => !isOnward(event) && !["Tab", "Escape"].includes(event.key);
  while (held.length && document.activeElement.matches("textarea") && stays(held[0])) imitate(held.shift());
}

function giveBack() {
  const text = held.splice(0).map((event) => event.pasted ?? (isText(event) ? event.key : "")).join("");
  if (text) toast(`${$("#toast").textContent} These keys did nothing: ${text}`.trim(), true);
}

// Does what the app does with a key, and says whether that was anything.
function shortcut(event) {
  const field = document.activeElement.closest(FIELDS);
  if (field && event.key === "Escape") return field.blur(), true;
  if (field?.form && isOnward(event)) return field.form.id === "mark" ? $("#onward").click() : field.form.requestSubmit(), true;
  if (field || isCommand(event) || event.repeat || !event.key) return false;
  // On some keyboards, the number keys give digits only with Shift.
  const keys = [event.key, event.shiftKey ? null : event.code.match(/^Digit(\d)$/)?.[1]];
  const control = keys.map((key) => all("[data-key]").find((each) => each.dataset.key === key)).find(Boolean);
  if (!control) return false;
  if (control.matches("textarea")) control.focus(), control.setSelectionRange(control.value.length, control.value.length);
  else if (control.matches(FIELDS)) control.focus(), control.matches("input") && control.select();
  else control.matches("summary") && control.focus(), control.click();
  // The next keys are meant for what was unfolded, and outside a field they would mark the answer.
  const first = control.matches("details[open] > summary") && control.parentNode.querySelector(FIELDS.replace("input", "input:not([type=hidden])"));
  if (first) first.focus(), first.select?.();
  return true;
}

const EDITS = { Backspace: "delete", Delete: "forwardDelete", Enter: "insertLineBreak" };
const MOVES = {
  ArrowLeft: ["left", "character"],
  ArrowRight: ["right", "character"],
  ArrowUp: ["backward", "line"],
  ArrowDown: ["forward", "line"],
  Home: ["backward", "lineboundary"],
  End: ["forward", "lineboundary"],
};

// Does what the browser would have done with a held key, and says whether that was anything.
function imitate(event) {
  const { key } = event;
  const focused = document.activeElement;
  if (key === "Tab") {
    const controls = all(CONTROLS).filter((each) => each.checkVisibility());
    const next = controls[controls.indexOf(focused) + (event.shiftKey ? -1 : 1)];
    next?.focus(), next?.matches("input") && next.select();
  } else if (!focused.matches(FIELDS)) {
    if (!focused.matches(CONTROLS) || !["Enter", " "].includes(key)) return false;
    focused.click();
  } else if (key === "Enter" && focused.matches("input")) focused.form?.requestSubmit();
  else if (key in EDITS) document.execCommand(EDITS[key]);
  else if (key in MOVES) getSelection().modify(event.shiftKey ? "extend" : "move", ...MOVES[key]);
  else if (event.pasted || isText(event)) document.execCommand("insertText", false, event.pasted ?? key);
  return true;
}

addEventListener("keydown", (event) => {
  if (!holds) return shortcut(event) && event.preventDefault();
  const isTyping = isText(event) || event.key in EDITS || event.key in MOVES || ["Tab", "Escape"].includes(event.key);
  if (!isOnward(event) && (!isTyping || isCommand(event))) return;
  event.preventDefault();
  if (!event.repeat) held.push(event);
});
addEventListener("paste", (event) => {
  if (!holds) return;
  event.preventDefault();
  held.push(Object.assign(new KeyboardEvent("keydown"), { pasted: event.clipboardData.getData("text") }));
});
