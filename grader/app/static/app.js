// The server renders every page. This swaps each in without a page load, during which a browser would lose keys.
import { holdKeys, isHolding, releaseKeys, typeHeldKeys } from "./keys.js";
import { $, all, CONTROLS, FIELDS, NO_ANSWER, toast } from "./page.js";
import { Conflict, save, saveMarks, send, watchPage } from "./saving.js";
import { keepSpare, resumeTyping } from "./typing.js";

const withoutHash = (url) => url.split("#")[0];
let here = withoutHash(location.href); // after Back, the address is already that of the next page
const scrolls = new Map(); // by address, for Back
let changes = Promise.resolve();
let finished; // the field that the TA was in when they asked for another page

// Runs one change of page at a time, and holds the keys meanwhile.
function change(task) {
  holdKeys();
  finished = document.activeElement;
  changes = changes.then(async () => {
    try {
      await task();
    } catch (error) {
      if (error instanceof Conflict) {
        await save().catch(() => {}); // what was typed while the conflict was found
        await show(here, { isUnasked: true }).catch(() => {});
        typeHeldKeys();
      }
      if (withoutHash(location.href) !== here) history.pushState(null, "", here);
      toast(error.message, true);
      return releaseKeys(false);
    }
    releaseKeys(true);
  });
}

async function show(url, { message = "", focused = null, isBack = false, isUnasked = false } = {}) {
  const response = await fetch(url).catch(() => {
    throw new Error(NO_ANSWER);
  });
  // Anything but the app's own pages, such as a student's feedback, must be opened under its own policy.
  const isOwn = response.headers.get("Content-Security-Policy")?.includes("script-src 'self'");
  if (!isOwn || !response.headers.get("Content-Type").startsWith("text/html")) return location.assign(url);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!page.querySelector("#toast")) return location.assign(url);
  await save(); // the mouse may have changed the old page meanwhile
  const [isSame, place, scroll] = [response.url === here, all(CONTROLS).indexOf(focused), scrollY];
  const { hash } = new URL(url, here);
  page.querySelector("noscript").remove();
  const [had, needs] = [all("link"), [...page.querySelectorAll("link")]];
  const missingFrom = (links) => (link) => !links.some((each) => each.isEqualNode(link));
  had.filter(missingFrom(needs)).forEach((each) => each.remove());
  document.head.append(...needs.filter(missingFrom(had)));
  document.title = page.title;
  const [field, spare] = [document.activeElement.closest(FIELDS), $("#spare")?.value];
  document.activeElement.blur();
  document.body.replaceWith(page.body);
  scrolls.set(here, scroll);
  here = response.url;
  if (isSame || isBack) history.replaceState(history.state, "", here + hash);
  else history.pushState(null, "", here + hash);
  begin();
  scrollTo(0, isBack ? (scrolls.get(here) ?? 0) : isSame ? scroll : 0);
  if (hash && !isBack) document.getElementById(decodeURIComponent(hash.slice(1)))?.scrollIntoView();
  if (message) toast(message);
  const inItsPlace = all(CONTROLS)[place];
  if (isSame) keepSpare(spare);
  else if (spare) toast(`${message} This was left in the spare box: ${spare}`.trim());
  if (isUnasked || (field && field !== finished)) resumeTyping(field, isSame);
  else if (isSame && inItsPlace && inItsPlace.tagName === focused.tagName) inItsPlace.focus({ preventScroll: true });
  else $("[autofocus]")?.focus();
}

function begin() {
  watchPage();
  // Which parts are unfolded is kept in the history, so that Back and reload return to the same place.
  for (const part of all("details[id]")) {
    let wasOpen = (part.open = history.state?.[part.id] ?? part.open);
    part.addEventListener("toggle", () => {
      if (part.open !== wasOpen) history.replaceState({ ...history.state, [part.id]: (wasOpen = part.open) }, "");
    });
  }
}

const visit = (url, isBack = false) => change(async () => show(url, { message: await save(), isBack }));
const saveMark = saveMarks((conflict) => isHolding() || change(() => Promise.reject(conflict)));

addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if (form.id === "mark") return document.activeElement.blur(), saveMark(Boolean($("#stale")));
  const body = new FormData(form, event.submitter);
  if (form.method !== "post") return visit(`${form.action}?${new URLSearchParams(body)}`);
  if (isHolding()) return;
  const focused = document.activeElement.matches(FIELDS) ? null : document.activeElement;
  form.ariaBusy = "true";
  change(async () => {
    const saved = form.matches("[data-save-on-leaving]") ? "" : await save().finally(() => (form.ariaBusy = "false"));
    form.ariaBusy = "true";
    const reply = await send(form, body).catch(async (error) => {
      form.ariaBusy = "false";
      if (saved) await show(here, { isUnasked: !focused }); // the fields must name the entries that were just saved
      throw error;
    });
    await show(reply.next ?? here, { message: reply.message ?? saved, focused });
  });
});
addEventListener("change", ({ target }) => target.closest("[data-submit-on-change]")?.requestSubmit());

addEventListener("click", async (event) => {
  const link = event.target.closest("a[href]:not([download], [href^='#'])");
  const { give, copy } = event.target.closest("button")?.dataset ?? {};
  // An item that gives points takes the place of full marks, which would hide it.
  const isGiving = event.target.checked && event.target.dataset.points > 0 && all("#mark [name=item]:checked").length === 1;
  if (isGiving && Number($("#adjustment").value) === Number(Number($("#mark").dataset.most).toFixed(6))) $("#adjustment").value = "";
  if (give) {
    all("#mark [name=item]").forEach((box) => (box.checked = false));
    $("#adjustment").value = Number(Number($("#mark").dataset[give]).toFixed(6));
    saveMark();
  } else if (copy) {
    await navigator.clipboard.writeText(document.getElementById(copy).textContent);
    toast("Copied.");
  } else if (link?.origin === location.origin && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    visit(link.href);
  }
});

addEventListener("popstate", () => withoutHash(location.href) !== here && visit(location.href, true));
addEventListener("pageshow", (event) => event.persisted && location.reload());
begin();
