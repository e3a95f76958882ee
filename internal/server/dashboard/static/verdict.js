// Looks after the forms of a verdict, on a job's page and at the desk, so that nothing typed is lost or passed over.

import { announce, visit } from "./live.js";
import { forget, untouched } from "./typed.js";

export const openPanel = () => document.querySelector("#verdict details[open]");

// go follows an address, or sends a form to it, without loading a page. If that fails, the page stays with its text.
export async function go(address, form) {
  if (!(await visit(address, form))) return;
  scrollTo(0, 0);
  // The focus never stays on a button, where a held Enter would press it again.
  (openPanel()?.querySelector("textarea") ?? document.getElementById("heading"))?.focus({ preventScroll: true });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !form.querySelector("[data-keep]")) return;
  event.preventDefault();
  go(form.action, form);
});

document.addEventListener("click", (event) => {
  if (event.target.closest("#discard")) forget(event.target.closest("form"));

  // Approve is for the draft as it was, which is not what a person means who has changed it.
  const edit = document.querySelector("#edit textarea");
  if (event.target.closest("#approve button") && !untouched(edit)) {
    event.preventDefault();
    edit.closest("details").open = true;
    edit.focus();
    announce("unsent");
  }
});
