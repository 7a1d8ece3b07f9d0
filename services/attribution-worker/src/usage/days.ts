// Usage is counted by UTC day. A day is written as in 2026-03-01.
const DAY_MS = 86_400_000;

export const dayOf = (time: Date | string): string => new Date(time).toISOString().slice(0, 10);

export const addDays = (day: string, days: number): string => dayOf(new Date(Date.parse(day) + days * DAY_MS));

/** The Monday that starts the day's week. */
export const weekOf = (day: string): string => addDays(day, -((new Date(day).getUTCDay() + 6) % 7));
