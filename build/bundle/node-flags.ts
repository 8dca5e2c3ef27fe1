/** What Node is started with, in the script's first line. */
export const SCRIPT_FLAGS = [
  // On a large machine V8 lets short-lived garbage take 190 MB. Unlike most of its flags, this one keeps code caches valid.
  '--max-semi-space-size=4',
  // Node takes --env-file for its own flag wherever it stands, unless this comes before it.
  '--',
];

export const EXECUTABLE_FLAGS = [
  // Otherwise a thread parses all of Node's root certificates as node:tls loads, and the exit waits for it.
  // kjob names the authorities of each connection itself, which on the script's Node 20 it cannot.
  '--use-openssl-ca',
  ...SCRIPT_FLAGS,
];
