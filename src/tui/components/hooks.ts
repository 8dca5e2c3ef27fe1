import type { WindowSize } from 'ink';
import { createContext, use, useSyncExternalStore } from 'react';
import type { Controller } from '../controller.ts';
import type { ViewState } from '../model/ui.ts';

export const ControllerContext = createContext<Controller | undefined>(undefined);
export const ViewStateContext = createContext<(ViewState & WindowSize) | undefined>(undefined);

export const useView = (): ViewState & WindowSize => use(ViewStateContext) as ViewState & WindowSize;
export const useController = (): Controller => use(ControllerContext) as Controller;

/** A text that depends on the time. It is computed every second, and the component renders only when it changes. */
export function useTicking(textAt: (now: number) => string): string {
  const { subscribe, now } = useController();
  return useSyncExternalStore(subscribe, () => textAt(now()));
}
