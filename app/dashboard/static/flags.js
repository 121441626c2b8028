// Messages are worded for the command line. Here they name the page's fields in place of its flags.

export const FIELDS = {
  "--api": "API model",
  "--context": "Background for the model",
  "--count": "Counts",
  "--from": "Data to complete",
  "--local": "Local model",
  "--locale": "Locale",
  "--model": "Model",
  "--ontology": "Ontologies",
  "--prompt": "Scenario",
  "--queries": "Queries",
  "--recipe": "Recipe",
  "--richness": "Richness",
  "--rules": "Rules",
  "--sample": "Sample",
  "--save-recipe": "Also save a recipe",
  "--shapes": "SHACL shapes",
  "--triples": "Triples",
};

const PHRASES = [
  [/Add one, such as --model .*?(?:OWLSMITH_MODEL|(?=, or write))/, "Name one in “Model”"],
  [/--review human/g, "“Stop for my approval”"],
  [/`owlsmith recipe --sample`/g, "“Sample”, under “Recipe”"],
  [/--embedder/g, "embedder (a setting of the server)"],
  [/(?<=\b(?:[Gg]ive|there is)\b[^.]*) with (?=--)/g, " under "],
];

/** A command in backticks, or after the word owlsmith, is one to type, and stays as it is. */
export const forThePage = (message) =>
  PHRASES.reduce((text, phrase) => text.replace(...phrase), message).replace(
    /`[^`]*`|\bowlsmith \w+ --.*|(?<=^|[\s(])--[a-z-]+/g,
    (found) => (found in FIELDS ? `“${FIELDS[found]}”` : found),
  );
