// Keeps the open page current. It fetches the page again and changes only the nodes that differ, so
// focus, scroll, a selection, an open section and half-typed text all stay as they are.

import { forget, restore, untouched } from "./typed.js";

const currentPage = () => document.getElementById("page");
const busyMillis = 1000;
const idleMillis = 5000;
const timeoutMillis = 30000;

async function follow() {
  for (let took = 0; ; ) {
    // A page that is slow to make is asked for less often.
    await pause(Math.max("busy" in currentPage().dataset ? busyMillis : idleMillis, 4 * Math.min(took, idleMillis)));
    await visible();
    const started = performance.now();
    await refresh(currentPage());
    took = performance.now() - started;
  }
}

async function refresh(page) {
  const { live, held } = page.dataset;
  if (!live) return;
  const { fresh, status } = await load(live);
  if (!page.isConnected || page.ariaBusy) return; // The desk has moved on meanwhile.
  if (status !== 200 || !fresh) {
    announceFailure(status);
    if (status === 404) delete page.dataset.live;
    return;
  }
  const update = fresh.getElementById("page");
  // A draft that is up for approval is never replaced: the person must ask to see what came after.
  if (held && held !== update.dataset.held) {
    for (const button of page.querySelectorAll("#verdict button")) button.disabled = true;
    document.querySelector("#stale a").href = live;
    announce("stale");
    delete page.dataset.live;
    return;
  }
  patch(page, update);
  for (const id of ["offline", "signed-out"]) document.getElementById(id).hidden = true;
  if (held !== page.dataset.held) noteNewDraft(fresh);
}

// load returns a document only if it is one of the dashboard's pages. The status is 0 if nothing answered.
async function load(address, options) {
  try {
    const response = await fetch(address, { ...options, signal: AbortSignal.timeout(timeoutMillis) });
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
    return { fresh: fresh.getElementById("page") && fresh, status: response.status };
  } catch {
    return { status: 0 };
  }
}

// visit follows an address, or sends a form to it, and puts the answer in the place of the open page. It returns
// false if another visit is under way, or if the server fails, which it announces.
export async function visit(address, form) {
  const page = currentPage();
  if (page.ariaBusy) return false;
  page.ariaBusy = "true";
  const { fresh, status } = await load(address, form && { method: "POST", body: new URLSearchParams(new FormData(form)) });
  page.ariaBusy = null;
  if (!fresh || (status >= 500 && !fresh.getElementById("problem"))) {
    announceFailure(status);
    return false;
  }
  if (form && status === 200) forget(form);
  document.getElementById("main").replaceChildren(...fresh.getElementById("main").childNodes);
  announce(null);
  noteNewDraft(fresh);
  return true;
}

function noteNewDraft(fresh) {
  document.title = fresh.title;
  restore();
  document.dispatchEvent(new Event("draftchange"));
}

function announceFailure(status) {
  announce({ 401: "signed-out", 404: "gone" }[status] ?? "offline");
}

function pause(millis) {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

async function visible() {
  if (document.hidden) await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

export function announce(id) {
  for (const message of document.querySelectorAll(".toast p")) message.hidden = message.id !== id;
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh) || old.nodeName === "INPUT") return;
  if (old.nodeName === "TEXTAREA") {
    if (untouched(old)) old.value = old.defaultValue = fresh.defaultValue;
    return;
  }
  if (old.nodeType === Node.TEXT_NODE) {
    if (getSelection().isCollapsed || !getSelection().containsNode(old, true)) old.data = fresh.data;
    return;
  }
  patchAttributes(old, fresh);
  patchChildren(old, fresh);
}

function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// patchChildren never moves a node, since a node that is moved loses its focus and its scroll.
function patchChildren(old, fresh) {
  const wanted = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...old.children]) {
    if (child.id && !wanted.has(child.id)) child.remove();
  }
  let next = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = counterpart(child, next);
    if (!match) {
      old.insertBefore(child, next);
      continue;
    }
    removeBetween(next, match);
    next = match.nextSibling;
    patch(match, child);
  }
  removeBetween(next, null);
}

// counterpart finds the old node for a fresh one. Only a node with an id looks past another id.
function counterpart(fresh, first) {
  for (let old = first; old; old = old.nextSibling) {
    if (old.nodeName === fresh.nodeName && old.id === fresh.id) return old;
    if (fresh.nodeType === Node.TEXT_NODE || (old.id && !fresh.id)) break;
  }
  return null;
}

function removeBetween(first, end) {
  while (first !== end) {
    const removed = first;
    first = first.nextSibling;
    removed.remove();
  }
}

// The second half of a double click on a verdict would only be refused, with a confusing message.
let lastSent = new WeakMap();
addEventListener("pagehide", () => (lastSent = new WeakMap()));
document.addEventListener("submit", (event) => {
  if (event.timeStamp - lastSent.get(event.target) < busyMillis) event.preventDefault();
  else lastSent.set(event.target, event.timeStamp);
});

restore();
if (currentPage().dataset.live) follow();
