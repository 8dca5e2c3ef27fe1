import type { Store } from '../model/store.ts';
import type { LiveSource } from '../source.ts';

/** A loader reads what is on the screen into the store, and no more. */
export type LoaderOptions = { source: LiveSource; store: Store; onChange(): void };
