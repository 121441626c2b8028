// Finding the words that were typed into a filter.

/** Case and accents do not count, and MA:0000001 is MA_0000001. */
export const comparable = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replaceAll(":", "_");

/** A test of comparable text for every word. A short one must begin a word, or "tie" would find "extremities". */
export function finder(words) {
  const tests = comparable(words.replace(/[<>]/g, " "))
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => {
      const pattern = /^[a-z]{1,3}$/.test(word) && new RegExp(`(?<![a-z])${word}`);
      return pattern ? (text) => pattern.test(text) : (text) => text.includes(word);
    });
  return (text) => tests.every((test) => test(text));
}
