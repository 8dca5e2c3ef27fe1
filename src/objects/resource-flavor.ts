import { listOf, number, record, textMap, texts, type TypeOf } from './shape.ts';

export const resourceFlavorShape = record({
  metadata: record(texts('name')),
  spec: record({
    nodeLabels: textMap,
    nodeTaints: listOf(record(texts('key', 'value', 'effect'))),
    tolerations: listOf(record({ ...texts('key', 'operator', 'value', 'effect'), tolerationSeconds: number })),
  }),
});

export type ResourceFlavor = TypeOf<typeof resourceFlavorShape>;
