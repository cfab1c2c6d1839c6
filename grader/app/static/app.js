// Every form is sent from here, so that a failure keeps what was typed. The server renders all else.
const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const CONTROLS = "a, button, input:not([type=hidden]), select, summary, textarea";
const FIELDS = "input:not([type=checkbox], [type=file]), select, textarea";
const mark = $("#mark");

function toast(message, isError = false) {
  $("#toast").replaceChildren(Object.assign(document.createElement("p"), { textContent: message, className: isError ? "bad" : "" }));
}

async function send(form, body) {
  const response = await fetch(form.getAttribute("action") ?? location.pathname, { method: "POST", body }).catch(() => {
    throw new Error("The app does not answer. Start `grader mark` again, and open its new link.");
  });
  const reply = await response.json().catch(() => ({ error: "The app refused this. Open the link that it printed last." }));
  if (reply.error) throw new Error(reply.error);
  return reply;
}

// A mark is saved as it changes. Saves go one at a time, since each names the one that it replaces.
const typed = () => JSON.stringify([...new FormData(mark)].filter(([name]) => name !== "shown"));
let savedAs = mark && typed();
let saving = Promise.resolve(true);
let pause;
let isLeaving = false; // a key that is pressed now was meant for the next page, so it must not mark this answer

function say(words, state) {
  Object.assign($("#saved"), { textContent: words, className: state });
}

// Resolves to whether all is saved, and the page may be left.
function saveMark(evenIfSame = false) {
  clearTimeout(pause);
  return (saving = saving.then(async () => {
    const sent = mark && typed();
    if (sent === savedAs && !evenIfSame) return true;
    say("Saving…", "");
    try {
      const reply = await send(mark, new FormData(mark));
      savedAs = sent;
      if (reply.reload) return refresh({ message: "Someone else has marked this answer too." }), false;
      mark.elements.shown.value = reply.shown;
      $("#score").value = reply.score;
      $("#done").textContent = $("#progress").value = reply.done;
      $("#stale")?.remove();
      $("#toast .bad")?.remove();
      if (typed() === sent) say("Saved", "good");
      return true;
    } catch (error) {
      say("Not saved", "bad");
      toast(`Not saved. ${error.message}`, true);
      return false;
    }
  }));
}

mark?.addEventListener("input", ({ target }) => {
  if (target.form !== mark) return;
  say("Saving…", "");
  clearTimeout(pause);
  const finish = async () => (await saveMark()) && typed() === savedAs && say("Saved", "good");
  pause = setTimeout(finish, target.type === "checkbox" ? 0 : 1000);
});
mark?.addEventListener("change", ({ target }) => target.form === mark && saveMark());
addEventListener("beforeunload", (event) => {
  if (mark && typed() !== savedAs) saveMark(), event.preventDefault();
});

// Shows the page afresh, with the same scroll and focus.
function refresh({ message = "", next = null }, focused = null) {
  sessionStorage.after = JSON.stringify({ message, focus: all(CONTROLS).indexOf(focused), tag: focused?.tagName });
  if (next && next !== location.pathname) location.assign(next);
  else location.reload();
}

addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  event.preventDefault();
  if (form === mark) return document.activeElement.blur(), saveMark(Boolean($("#stale")));
  if (isLeaving) return;
  const body = new FormData(form, event.submitter);
  const focused = document.activeElement.matches(FIELDS) ? null : document.activeElement;
  isLeaving = true;
  form.ariaBusy = "true";
  try {
    if (await saveMark()) return refresh(await send(form, body), focused);
  } catch (error) {
    toast(error.message, true);
  }
  isLeaving = false;
  form.ariaBusy = "false";
});
addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]")?.requestSubmit());

addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]");
  const { give, copy } = event.target.closest("button")?.dataset ?? {};
  if (give) {
    all("#mark [name=item]").forEach((box) => (box.checked = false));
    mark.elements.adjustment.value = Number(Number(mark.dataset[give]).toFixed(6));
    saveMark();
  } else if (copy) {
    await navigator.clipboard.writeText(document.getElementById(copy).textContent);
    toast("Copied.");
  } else if (link && mark && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    isLeaving = !link.hash;
    if (await saveMark()) location.assign(link.href);
    else isLeaving = false;
  }
});

addEventListener("keydown", (event) => {
  const field = event.target.closest(FIELDS);
  if (field && event.key === "Escape") return field.blur();
  if (field?.form && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    return field.form === mark ? $("#onward").click() : field.form.requestSubmit();
  }
  if (field || isLeaving || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  // On some keyboards, the number keys give digits only with Shift.
  const keys = [event.key, event.shiftKey ? null : event.code.match(/^Digit(\d)$/)?.[1]];
  const control = keys.map((key) => all("[data-key]").find((each) => each.dataset.key === key)).find(Boolean);
  if (!control) return;
  event.preventDefault();
  if (control.matches(FIELDS)) control.focus(), control.matches("input") && control.select();
  else control.matches("summary") && control.focus(), control.click();
});

// Which parts are unfolded is kept in the history, so that Back and reload return to the same place.
for (const part of all("details[id]")) {
  part.open = history.state?.[part.id] ?? part.open;
  part.addEventListener("toggle", () => history.replaceState({ ...history.state, [part.id]: part.open }, ""));
}
addEventListener("pageshow", (event) => event.persisted && location.reload());

const after = JSON.parse(sessionStorage.after ?? "{}");
delete sessionStorage.after;
if (after.message) toast(after.message);
const inItsPlace = all(CONTROLS)[after.focus];
if (inItsPlace && inItsPlace.tagName === after.tag) inItsPlace.focus({ preventScroll: true });
