// Keeps what is typed into a field with data-keep until it is sent, for as long as the tab is open. The text is
// there again after a reload, and when the person comes back to the job.

const fieldsIn = (parent) => parent.querySelectorAll("[data-keep]");

// untouched reports whether a field holds nothing of the person's. The server marks a text that it refused.
export function untouched(field) {
  return field.value === field.defaultValue && !("typed" in field.dataset);
}

export function restore() {
  for (const field of fieldsIn(document)) {
    if (untouched(field)) field.value = sessionStorage.getItem(field.dataset.keep) ?? field.value;
    if (!untouched(field)) field.closest("details")?.setAttribute("open", "");
    remember(field);
  }
}

// forget is for a form that the server has accepted, or that the person discards.
export function forget(form) {
  for (const field of fieldsIn(form)) sessionStorage.removeItem(field.dataset.keep);
}

function remember(field) {
  if (untouched(field) || !field.value) sessionStorage.removeItem(field.dataset.keep);
  else sessionStorage.setItem(field.dataset.keep, field.value);
}

document.addEventListener("input", ({ target }) => {
  if (target.dataset.keep) remember(target);
});
