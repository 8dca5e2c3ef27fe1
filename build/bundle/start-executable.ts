// The entry point of the single executable, whose chunks and code caches are assets.
import { getRawAsset } from 'node:sea';
import { start } from './loader.ts';

declare const HAS_CODE_CACHE: boolean;

const asset = (name: string): Buffer => Buffer.from(getRawAsset(name) as ArrayBuffer);

start((name) => ({
  source: asset(name).toString(),
  cachedData: HAS_CODE_CACHE ? asset(`${name}.cache`) : undefined,
}));
