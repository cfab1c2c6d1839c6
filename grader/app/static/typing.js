// Keeps a TA's typing in a field when the page changes under it, since outside a field letters are shortcuts.
import { $ } from "./page.js";

// Returns the box for text whose field is gone, and adds it to a page that has none.
function spareBox() {
  if (!$("#spare")) ($(".panel") ?? $("#main")).append($("#spare-box").content.cloneNode(true));
  return $("#spare");
}

// Puts the text and the cursor of the old page's field into the same field of the new one, or else into the spare box.
export function resumeTyping(old, isSamePage) {
  const same = isSamePage && old?.id && old.id !== "spare" && document.getElementById(old.id);
  const field = same || spareBox();
  if (old && field.value !== old.value) {
    field.value = same ? old.value : [field.value, old.value].filter(Boolean).join("\n");
    field.dispatchEvent(new Event("input", { bubbles: true }));
  }
  field.focus();
  if (field.value === old?.value) field.setSelectionRange?.(old.selectionStart, old.selectionEnd);
}

export function keepSpare(text) {
  if (text) spareBox().value = text;
}
