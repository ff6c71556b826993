// The catalogue of the page's language.

export const LANGUAGES = {
  en: "English",
  "zh-Hans": "简体中文",
  "zh-Hant": "繁體中文",
  ko: "한국어",
  es: "Español",
};

const catalogues = {};

export async function catalogue(language) {
  catalogues[language] ??= await (await fetch(`/words/${language}.json`)).json();
  return catalogues[language];
}

// The address's ?lang= wins over the table's own language.
export async function loadWords(usual) {
  const asked = new URLSearchParams(location.search).get("lang")?.toLowerCase();
  const language = Object.keys(LANGUAGES).find((tag) => tag.toLowerCase() === asked) ?? usual;
  await catalogue(language);
  document.documentElement.lang = language;
  for (const node of document.querySelectorAll("[data-word]"))
    node.textContent = word(node.dataset.word);
}

export function word(key, args = {}) {
  if (!key) return "";
  const text = catalogues[document.documentElement.lang]?.[key] ?? key;
  return text.replace(/\{(\w+)\}/g, (_, name) =>
    name === "hand" || name === "slot" ? word(`${name}.${args[name]}`) : args[name],
  );
}
