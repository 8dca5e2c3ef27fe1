import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { JsonEvents } from '../../src/output/json-events.ts';
import { Clock } from '../../src/support/clock.ts';
import { STATES } from '../../src/state/report.ts';
import { conforming, conformingLines, SCHEMA } from '../support/schema.ts';

const head = { time: '2026-01-02T03:04:05Z', namespace: 'ml', job: 'train', uid: 'u' };
const published = new Ajv2020({ allowUnionTypes: true, strictTypes: false }).compile(SCHEMA);

test.each([
  ['an added field', { ...head, type: 'created', reattached: false, more: 1 }],
  ['an added type', { ...head, type: 'checkpoint' }],
])('the published schema allows %s, and the one that tests use does not', (_, event) => {
  expect(published(event)).toBe(true);
  expect(() => conforming('event', JSON.stringify(event))).toThrow(/not a valid event/);
});

test.each([
  ['a missing field', { ...head, type: 'created' }],
  ['a log with no line', { ...head, type: 'log', pod: 'p', index: null, container: 'main', restart: 0 }],
  ['an unknown state', { ...head, type: 'state', state: 'done', reason: 'Done', message: '' }],
])('neither allows %s', (_, event) => {
  expect(published(event)).toBe(false);
  expect(() => conforming('event', JSON.stringify(event))).toThrow(/not a valid event/);
});

test('the schema has every state', () => {
  expect(SCHEMA.$defs.state.enum).toEqual(STATES);
});

test('the events of a fault conform', () => {
  const job = { namespace: 'ml', name: 'train', uid: 'u' };
  const events = [
    { type: 'gap', job, origin: { pod: 'p', container: 'main' }, message: 'rotated' },
    { type: 'gap', job, origin: null, message: 'deleted' },
    { type: 'contact', lost: true, since: 0, message: 'lost contact' },
    { type: 'notice', job: null, message: 'going on without permission' },
  ];
  const text = events.map((event) => new JsonEvents('ml', new Clock()).linesOf(event)).join('');
  expect(conformingLines('event', text).map(({ type }) => type)).toEqual(['gap', 'gap', 'notice', 'notice']);
});
