// Turns a field with dir="auto" the way that most of its text reads. The rule is that of direction.go.

const rightToLeft = /(?=\p{L})[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/u;
const codeSigns = /\s=|="|\{|\w\(|<\w|":|^\s*\/\//;

function direction(text) {
  const first = text.search(rightToLeft);
  if (first < 0 || codeSigns.test(text.slice(0, first))) return "ltr";
  let right = 0;
  let left = 0;
  for (const word of text.split(/\s+/)) {
    if (rightToLeft.test(word)) right += 2;
    else if (/\p{Lu}/u.test(word)) left += 1;
    else if (/\p{L}/u.test(word)) left += 2;
  }
  return 3 * right >= 2 * left ? "rtl" : "ltr";
}

const automatic = new WeakSet();

function turn(field) {
  if (field.matches?.(":is(textarea, input)[dir=auto]")) automatic.add(field);
  if (automatic.has(field)) field.dir = direction(field.value.slice(0, 2048));
}

for (const type of ["input", "focusin"]) document.addEventListener(type, (event) => turn(event.target));
addEventListener("pageshow", () => document.querySelectorAll("textarea, input").forEach(turn));
