// Finds what is typed in a transcript, whatever its case and accents.

export const fold = (text) =>
  text
    .normalize("NFKD")
    .replaceAll(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replaceAll("’", "'");

/** Where `sought`, which is folded, lies in `text`, which is not. Folding changes lengths. */
export function placesOf(sought, text) {
  if (!sought) return [];
  let [folded, at] = ["", 0];
  const origins = [];
  for (const letter of text) {
    folded += fold(letter);
    while (origins.length < folded.length) origins.push(at);
    at += letter.length;
  }
  const places = [];
  for (let start = folded.indexOf(sought); start >= 0; start = folded.indexOf(sought, start + sought.length)) {
    const last = origins[start + sought.length - 1];
    const end = origins.slice(start + sought.length).find((origin) => origin > last) ?? text.length;
    if (origins[start] >= (places.at(-1)?.[1] ?? 0)) places.push([origins[start], end]);
  }
  return places;
}
