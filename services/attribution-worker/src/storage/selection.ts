/** Which records are wanted. A record must pass every member that is given. */
export interface Selection {
  types?: string[];
  /** These retrievals, and their links. */
  attributionIds?: string[];
  /** It has all of these tags. */
  tags?: string[];
  /** It has one of these tags. */
  files?: string[];
  since?: Date;
  until?: Date;
}

/** The first `limit` records from the index `from` up to, and not including, `to`. */
export interface Range {
  from?: number;
  to?: number;
  descending?: boolean;
  limit?: number;
}

/** `allOf` and `anyOf` are the numbers of `tags` and `files`. */
export interface Search extends Selection, Range {
  allOf: number[];
  anyOf?: number[];
}
