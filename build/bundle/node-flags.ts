/** What Node is started with, in the executable and in the script's first line. */
export const NODE_FLAGS = [
  // On a large machine V8 lets short-lived garbage take 190 MB. Unlike most of its flags, this one keeps code caches valid.
  '--max-semi-space-size=4',
  // Node takes --env-file for its own flag wherever it stands, unless this comes before it.
  '--',
];
