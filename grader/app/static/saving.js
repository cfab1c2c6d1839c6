// Every form is sent from here, so that a failure keeps what was typed.
import { $, NO_ANSWER, toast } from "./page.js";

export class Conflict extends Error {}

let form; // the one that is saved before the page is left
let address;
let savedAs;
let saving = Promise.resolve();
let pause;
const typed = () => form && JSON.stringify([...new FormData(form)].filter(([name]) => name !== "shown"));
const say = (words, state) => $("#saved") && Object.assign($("#saved"), { textContent: words, className: state });

const isSaved = () => typed() === savedAs;

// Starts on a page that has just been shown.
export function watchPage() {
  clearTimeout(pause);
  form = $("#mark, [data-save-on-leaving]");
  address = location.pathname;
  savedAs = typed();
}

export async function send(sent, body = new FormData(sent), now = typed()) {
  const response = await fetch(sent.getAttribute("action") ?? address, { method: "POST", body }).catch(() => {
    throw new Error(NO_ANSWER);
  });
  const reply = await response.json().catch(() => ({ error: "The app refused this. Open the link that it printed last." }));
  if (reply.error) throw new Error(reply.error);
  if (sent === form) savedAs = now;
  return reply;
}

// Saves what has been typed, and resolves to the app's message, if it has one.
// Saves go one at a time, since each names the one that it replaces.
// Each holds the form as it was when asked for, so that undo takes back one step however fast the keys came.
export function save(evenIfSame = false) {
  clearTimeout(pause);
  const [asked, body, now] = [form, form && new FormData(form), typed()];
  return (saving = saving.catch(() => {}).then(async () => {
    if (asked !== form) return;
    if (now === savedAs && !evenIfSame) return void (isSaved() && $("#saved")?.textContent === "Saving…" && say("Saved", "good"));
    say("Saving…", "");
    if (form.id === "mark") body.set("shown", form.elements.shown.value);
    const reply = await send(form, body, now).catch((error) => {
      say("Not saved", "bad");
      throw new Error(`Not saved. ${error.message}`);
    });
    if (form.id !== "mark") return reply.message;
    form.elements.shown.value = reply.shown;
    if (reply.reload) throw new Conflict("Someone else has marked this answer too.");
    $("#score").value = reply.score;
    $("#done").textContent = $("#progress").value = reply.done;
    $("#stale")?.remove();
    if (!reply.has_hint) $("#hint")?.remove();
    $("#toast .bad")?.remove();
    if (isSaved()) say("Saved", "good");
  }));
}

// A mark is saved as it changes.
export function saveMarks(onConflict) {
  const saveNow = (evenIfSame) =>
    save(evenIfSame).catch((error) => (error instanceof Conflict ? onConflict(error) : toast(error.message, true)));
  addEventListener("input", ({ target }) => {
    if (target.form?.id !== "mark") return;
    say("Saving…", "");
    clearTimeout(pause);
    pause = setTimeout(saveNow, target.type === "checkbox" ? 0 : 1000);
  });
  addEventListener("change", ({ target }) => target.form?.id === "mark" && saveNow());
  addEventListener("beforeunload", (event) => {
    if (!isSaved()) form.id === "mark" && saveNow(), event.preventDefault();
  });
  return saveNow;
}
