export const short = new Intl.NumberFormat(undefined, { notation: 'compact', maximumFractionDigits: 1 }).format;
export const whole = (value: number): string => Math.round(value).toLocaleString();
export const percent = (share: number | null): string => (share === null ? '—' : `${Math.round(share * 100)}%`);
