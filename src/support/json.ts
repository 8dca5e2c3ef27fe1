/** JSON that is safe to print to a terminal: `JSON.stringify` does not escape DEL or the C1 controls. */
export function toJson(value: unknown, indent?: number): string {
  const escape = (control: string): string => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return `${JSON.stringify(value, undefined, indent).replace(/[\x7f-\x9f\u2028\u2029]/g, escape)}\n`;
}
