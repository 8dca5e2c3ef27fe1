import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** What each folder of src/ may import, besides itself and support/. See docs/architecture.md. */
const MAY_IMPORT = {
  support: [],
  objects: [],
  state: ['objects'],
  manifest: ['kinds', 'objects', 'yaml'],
  code: ['manifest', 'objects'],
  input: ['code', 'kinds', 'manifest', 'objects', 'yaml'],
  config: ['input', 'manifest', 'yaml'],
  connection: ['yaml'],
  yaml: [],
  events: ['state', 'objects'],
  cluster: ['connection', 'objects'],
  queues: ['cluster', 'state', 'objects'],
  kinds: ['cluster', 'state', 'objects'],
  usage: ['cluster', 'state', 'objects'],
  track: ['usage', 'kinds', 'events', 'cluster', 'state', 'objects'],
  logs: ['track', 'events', 'cluster', 'state', 'objects'],
  results: ['track', 'kinds', 'cluster', 'state', 'objects'],
  actions: ['kinds', 'cluster', 'objects'],
  wait: ['results', 'logs', 'track', 'kinds', 'events', 'cluster', 'state', 'objects'],
  submit: ['wait', 'actions', 'track', 'kinds', 'events', 'cluster', 'manifest', 'state', 'objects'],
  streams: [
    'submit',
    'wait',
    'logs',
    'track',
    'kinds',
    'events',
    'cluster',
    'connection',
    'code',
    'manifest',
    'state',
    'objects',
  ],
  output: ['queues', 'results', 'events', 'state'],
  tui: ['output', 'queues', 'results', 'events', 'state', 'objects'],
  cli: [],
  commands: [
    'cli',
    'tui',
    'output',
    'submit',
    'streams',
    'wait',
    'actions',
    'results',
    'queues',
    'logs',
    'track',
    'usage',
    'kinds',
    'events',
    'cluster',
    'connection',
    'config',
    'input',
    'manifest',
    'state',
    'objects',
    'yaml',
  ],
};
const PURE = ['objects', 'state', 'manifest'];

/** Read from disk, so that a folder missing from MAY_IMPORT may import only support/, and nothing may import it. */
const FOLDERS = readdirSync(new URL('src', import.meta.url), { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

function importRules(folder) {
  const allowed = [folder, 'support', ...(MAY_IMPORT[folder] ?? [])];
  const patterns = FOLDERS.filter((other) => !allowed.includes(other)).map((other) => ({
    regex: `^(\\.\\./)+${other}/`,
    message: `${folder}/ may not import ${other}/.`,
  }));
  if (PURE.includes(folder)) patterns.push({ regex: '^node:(?!crypto|path|buffer)', message: `${folder}/ is pure.` });
  return {
    files: [`src/${folder}/**`],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
      // The rule above does not see import().
      'no-restricted-syntax': [
        'error',
        ...patterns.map(({ regex, message }) => ({
          selector: `ImportExpression[source.value=/${regex.replaceAll('/', '\\x2F')}/]`,
          message,
        })),
      ],
      'no-restricted-globals': ['error', { name: 'process', message: 'Only main.ts touches process: use Host.' }],
    },
  };
}

export default defineConfig(
  { ignores: ['dist/'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      'no-undef': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
      '@typescript-eslint/switch-exhaustiveness-check': ['error', { considerDefaultExhaustiveForUnions: true }],
    },
  },
  FOLDERS.map(importRules),
);
