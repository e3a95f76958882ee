// Conveniences of the form for a new task, which also works without them.

const form = document.getElementById("new");
const { file, nonce, task } = form.elements;
const pauseMillis = 400;

// Going back to this page, or reloading it, then opens this form and not a new one.
history.replaceState(null, "", "/new?" + new URLSearchParams({ form: nonce.value }));

// A file, a sheet or an encoding is read as soon as it is chosen.
form.addEventListener("change", ({ target }) => {
  if (target === file) {
    const tooLarge = file.files[0]?.size > Number(file.dataset.most);
    document.getElementById("too-large").hidden = !tooLarge;
    if (tooLarge) file.value = "";
    if (!file.value) return;
  } else if (!target.matches("#table select")) return;
  addEventListener("pagehide", handOver, { once: true });
  form.requestSubmit(document.getElementById("read"));
});

// What is typed while the server reads a file is not in the request, so this page leaves it for the next.
const texts = [...form.querySelectorAll("textarea, input:not([type])")];
const handedOver = JSON.parse(sessionStorage.getItem(nonce.value));
sessionStorage.removeItem(nonce.value);
if (handedOver) for (const field of texts) field.value = handedOver[field.name] ?? field.value;

function handOver() {
  sessionStorage.setItem(nonce.value, JSON.stringify(Object.fromEntries(texts.map((field) => [field.name, field.value]))));
}

// A column goes where the cursor last was.
let writing = task;
form.addEventListener("focusin", ({ target }) => {
  if ("templated" in target.dataset) writing = target;
});
document.getElementById("columns")?.addEventListener("click", ({ target }) => {
  if (!target.matches("button")) return;
  writing.setRangeText(target.value, writing.selectionStart, writing.selectionEnd, "end");
  writing.focus();
  previewSoon();
});
task.setSelectionRange(task.value.length, task.value.length);

// The preview follows the typing, one request at a time. It is marked as busy while it is out of date.
let timer;
let latest = Promise.resolve();
let edits = 0;

function previewSoon() {
  const edit = ++edits;
  for (const part of form.querySelectorAll("[data-preview]")) part.ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(() => (latest = latest.then(() => preview(edit))), pauseMillis);
}

async function preview(edit) {
  if (edit !== edits) return;
  const fields = new FormData(form);
  fields.delete(file.name);
  const html = await fetch("/new/preview", { method: "POST", body: new URLSearchParams(fields) })
    .then((response) => response.text())
    .catch(() => "");
  if (edit !== edits) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const part of form.querySelectorAll("[data-preview]")) {
    const failure = part.id === "outlook" ? ["The server gave no preview."] : [];
    part.replaceChildren(...(fresh.getElementById(part.id)?.childNodes ?? failure));
    part.ariaBusy = null;
  }
}

form.addEventListener("input", ({ target }) => {
  if (target !== file) previewSoon();
});
// On the way back, the browser fills in what was typed, which the server may not have seen.
addEventListener("pageshow", ({ persisted }) => {
  const unseen = texts.some((field) => field.value !== field.defaultValue);
  if (unseen || persisted || performance.getEntriesByType("navigation")[0].type === "back_forward") previewSoon();
});
