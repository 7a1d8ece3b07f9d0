/** Something that exists, or that an earlier change will have made by the time that its id is needed. */
export interface Thing {
  /** Such as `group "payments"`. */
  label: string;
  id?: string;
}

export const named = (noun: string, name: string): string => `${noun} ${JSON.stringify(name)}`;

export function idOf({ id, label }: Thing): string {
  if (id === undefined) throw new Error(`The ${label} has not been made.`);
  return id;
}
