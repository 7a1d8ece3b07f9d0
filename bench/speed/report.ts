export interface Ratio {
  measure: string;
  /** The two sides, in `unit`. */
  sides: readonly [number, number];
  unit: string;
  /** The most that the ratio may be, or with `atLeast` the least. */
  target?: number;
  atLeast?: true;
}

const figure = (value: number): string => value.toLocaleString('en', { maximumSignificantDigits: 3 });
const times = (ratio: number): string => (ratio < 0.2 ? `1/${figure(1 / ratio)}` : `${figure(ratio)}×`);

export const TABLE_HEAD = '| Measure | Figures | Ratio | Target |\n|---|---|---|---|';

export function tableRow({ measure, sides: [first, second], unit, target, atLeast }: Ratio): string {
  const ratio = first / second;
  const met = target !== undefined && (atLeast ? ratio >= target : ratio <= target);
  const verdict = target === undefined ? '' : `${atLeast ? '≥' : '≤'} ${times(target)}, ${met ? 'met' : 'missed'}`;
  return `| ${measure} | ${figure(first)} against ${figure(second)} ${unit} | ${times(ratio)} | ${verdict} |`;
}
