// What the other scripts share: finding things on the page, and telling the TA.
export const $ = (selector) => document.querySelector(selector);
export const all = (selector) => [...document.querySelectorAll(selector)];
export const CONTROLS = "a, button, input:not([type=hidden]), select, summary, textarea";
export const FIELDS = "input:not([type=checkbox], [type=file]), select, textarea";
export const NO_ANSWER = "The app does not answer. Start `grader mark` again, and open its new link.";

export function toast(message, isError = false) {
  $("#toast").replaceChildren(Object.assign(document.createElement("p"), { textContent: message, className: isError ? "bad" : "" }));
}
