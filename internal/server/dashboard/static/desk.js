// Gives the desk its keys, and goes from job to job without loading a page. Each key only presses a link or a
// button that works without this script.

import { announce } from "./live.js";
import { go, openPanel } from "./verdict.js";

// Nobody reads a draft in less time than this, so an earlier approval is the second half of a double press.
const readingMillis = 250;

const byId = (id) => document.getElementById(id);
const moving = () => byId("page").ariaBusy === "true";
let readableAt = Infinity;
let shortcutDown = false;

// arrive runs whenever another draft has been put on the page.
function arrive() {
  const page = byId("page");
  if (page.dataset.live) history.replaceState(null, "", page.dataset.live);
  byId("said").textContent = ["failed-edit", "outcome", "left"].map((id) => byId(id)?.textContent).filter(Boolean).join(". ");
  readableAt = Infinity;
  // No frame is drawn in a hidden tab, so the time counts from when the draft can be seen.
  requestAnimationFrame(() => {
    if (page.isConnected) readableAt = performance.now() + readingMillis;
  });
}

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  event.preventDefault();
  go(event.target.action, event.target);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-key]");
  if (link && !hasModifier(event)) {
    event.preventDefault();
    go(link.href);
  }
  if (event.target.closest(":is(#approve, #edit) button") && !mayApprove(event)) event.preventDefault();
});

// mayApprove goes by when the person pressed, which on a busy page is before the event is handled.
function mayApprove(event) {
  const read = !moving() && event.timeStamp >= readableAt;
  if (!read) announce("too-quick");
  return read;
}

function hasModifier(event) {
  return event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
}

// letterOf takes the key's place on a keyboard that has no Latin letters.
function letterOf({ key, code }) {
  return (/^\P{ASCII}$/u.test(key) ? code.replace("Key", "") : key).toLowerCase();
}

document.addEventListener("keydown", (event) => {
  if (event.repeat || event.isComposing) return;
  shortcutDown = false;
  const panel = openPanel();
  if (panel && event.key === "Escape") {
    panel.open = false;
    panel.querySelector("summary").focus();
  } else if (panel && event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    panel.querySelector("button").click();
  } else if (!panel && !event.target.matches("textarea") && keysAreOn()) {
    press(event);
    // A letter that follows another closely is part of a word, or of a held key that arrives as many presses.
    if (event.key.length === 1 && !openPanel()) readableAt = Math.max(readableAt, event.timeStamp + readingMillis);
  }
});

function press(event) {
  const control = [...document.querySelectorAll("[data-key]")].find((c) => c.dataset.key === letterOf(event) && c.checkVisibility());
  if (!control || control.disabled || hasModifier(event)) return;
  event.preventDefault();
  if (control.closest("#approve") ? !mayApprove(event) : moving()) return;
  shortcutDown = true;
  control.click();
  openPanel()?.querySelector("textarea").focus();
}

// The key that opens a field types nothing into it, however long it is held.
document.addEventListener("beforeinput", (event) => {
  if (shortcutDown) event.preventDefault();
});
for (const type of ["keyup", "pointerdown"]) document.addEventListener(type, () => (shortcutDown = false));

// A tap on Reject or Edit goes straight to the field too.
document.addEventListener("toggle", ({ target }) => {
  if (target === openPanel()) target.querySelector("textarea").focus();
}, true);

// The letter keys can be turned off, for a person who dictates or who presses them by mistake.
const keysAreOn = () => document.body.classList.contains("keys");

function setKeys(on) {
  document.body.classList.toggle("keys", on);
  byId("use-keys").checked = on;
  localStorage.setItem("keys", on);
}

byId("use-keys").addEventListener("change", ({ target }) => setKeys(target.checked));
setKeys(localStorage.getItem("keys") !== "false");
byId("desk-settings").hidden = false;

document.addEventListener("draftchange", arrive);
arrive();
