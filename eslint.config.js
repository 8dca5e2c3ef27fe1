import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

/** What each folder of src/ may import, besides itself and support/. See docs/architecture.md. */
const MAY_IMPORT = {
  support: [],
  objects: [],
  state: ['objects'],
  manifest: ['objects'],
  input: ['manifest', 'objects'],
  connection: [],
  cluster: ['connection', 'objects'],
  logs: ['cluster', 'objects'],
  follow: ['logs', 'cluster', 'manifest', 'state', 'objects'],
  output: ['state'],
  tui: ['output', 'state'],
  commands: ['tui', 'output', 'follow', 'logs', 'cluster', 'connection', 'input', 'manifest', 'state', 'objects'],
};
const PURE = ['objects', 'state', 'manifest'];
const READS_EVENT_TYPES = ['output', 'tui'];

function importRules(folder, allowed) {
  const patterns = Object.keys(MAY_IMPORT)
    .filter((other) => ![folder, 'support', ...allowed].includes(other))
    .map((other) => ({
      regex: `^(\\.\\./)+${other}/`,
      message: `${folder}/ may not import ${other}/.`,
      allowTypeImports: other === 'follow' && READS_EVENT_TYPES.includes(folder),
    }));
  if (PURE.includes(folder)) patterns.push({ regex: '^node:(?!crypto|path|buffer)', message: `${folder}/ is pure.` });
  return {
    files: [`src/${folder}/**`],
    rules: {
      '@typescript-eslint/no-restricted-imports': ['error', { patterns }],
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
  Object.entries(MAY_IMPORT).map(([folder, allowed]) => importRules(folder, allowed)),
);
